#pragma once

#include "actors/core/supervisor.hpp"
#include "protocol/interfaces/catalogue.hpp"
#include "runtime/gateway/socket/call.hpp"

namespace troupe {

/// Where users' requests enter: it decides who may do what, and asks the actors that know.
using GatewayHandle = Interface<Takes<Call>, Takes<JobNews>>;

namespace at {
inline Address<GatewayHandle> gateway() { return {"/controller/gateway"}; }
}  // namespace at

/// The process that the gateway speaks for.
struct DaemonFacts {
  int32_t pid = 0;
  uint32_t uid = 0;
  std::function<void()> shut_down;
};

ChildSpec gateway_actor(DaemonFacts daemon);

}  // namespace troupe
