#pragma once

#include "actors/core/supervisor.hpp"

namespace troupe::hosting {

/// Where a set of extensions lives.
struct Premises {
  std::optional<std::string> node;  ///< Unset for the controller's.
  std::string home;
  bool has_controller = true;  ///< In this daemon.
};

/// At `at::extensions(node)`. It keeps an actor for each extension that is configured to run there.
ChildSpec extensions_actor(Premises premises);

/// False only if none of the controller's extensions wants to see submissions. It asks no actor.
bool may_filter(const Context& context);

}  // namespace troupe::hosting
