#pragma once

#include "actors/core/supervisor.hpp"
#include "protocol/interfaces/catalogue.hpp"
#include "runtime/gateway/socket/call.hpp"

namespace troupe {

/// Where users' requests enter a daemon, from its own socket or from another daemon.
using FrontDeskHandle = caf::typed_actor<Takes<Call>>;

/// The process that a gateway speaks for.
struct DaemonFacts {
  int32_t pid = 0;
  uint32_t uid = 0;
  std::optional<std::string> node;
  std::function<void()> shut_down;
  std::string http_url;
};

/// At `at::controller_desk()`. It decides who may do what, and asks the actors that know.
ChildSpec gateway_actor(DaemonFacts daemon);

/// At `at::users()` and `at::registry()`.
ChildSpec users_actor(DaemonFacts daemon);
ChildSpec registry_actor();

/// At `at::node_desk(node)`. It passes to the uplink all that is not about its own daemon.
ChildSpec node_gateway_actor(DaemonFacts daemon);

}  // namespace troupe
