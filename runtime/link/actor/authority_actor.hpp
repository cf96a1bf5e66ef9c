#pragma once

#include "actors/core/supervisor.hpp"
#include "runtime/link/trust/authority.hpp"

namespace troupe::link {

struct AuthoritySettings {
  std::shared_ptr<const Authority> authority;  ///< Null if the controller accepts no nodes.
  Duration certificate_lifetime{};
  std::optional<std::string> own_node;
};

/// At `at::authority()`: issues tokens and certificates, and keeps the roster in the store.
ChildSpec authority_actor(AuthoritySettings settings);

}  // namespace troupe::link
