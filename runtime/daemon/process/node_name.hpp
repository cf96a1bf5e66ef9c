#pragma once

#include "runtime/daemon/process/flags.hpp"

namespace troupe {

/// The name that --name gives, else the one that the home remembers, else `measured`. Throws if
/// the flags rename or drop a node whose spool still holds steps: those would be run again.
std::string settle_node_name(const Flags& flags, const Home& home, const std::string& measured);

/// Throws. It writes nothing if the name is unchanged, so a daemon can restart on a full disk.
void remember_node_name(const std::string& name, const Home& home);

}  // namespace troupe
