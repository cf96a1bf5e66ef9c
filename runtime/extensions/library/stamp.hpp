#pragma once

// What can be told of an extension's library without loading it.

#include "protocol/records/cluster_config.hpp"
#include "troupe/extension.hpp"

namespace troupe::hosting {

using ext::detail::Role;
using ext::detail::Stamp;

struct Inspection {
  std::optional<Stamp> stamp;  ///< Also of a library that cannot be used.
  std::string fault;           ///< Empty if it can. It names the library.
};

/// With `for_root`, a library that another user could replace is at fault too.
Inspection inspect_library(const std::string& path, bool for_root);

/// Like "events,calls".
std::string roles_text(const Stamp& stamp);

struct LibraryFault {
  std::string extension;
  std::string problem;
};

/// The first library that a controller on this machine would have to refuse. One that only nodes
/// load need not be here.
std::optional<LibraryFault> first_library_fault(const ClusterConfig& config, bool for_root);

}  // namespace troupe::hosting
