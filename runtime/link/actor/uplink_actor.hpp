#pragma once

#include "actors/core/supervisor.hpp"
#include "runtime/link/transport/dialer.hpp"

namespace troupe::link {

/// At `at::uplink(node)`: keeps a link to the controller, and stands for it. `dialer` has a
/// certificate.
ChildSpec uplink_actor(const std::string& node, std::shared_ptr<Dialer> dialer);

struct UplinkTrouble {
  std::string cause;
  bool is_lasting = false;
};

/// Why the uplink is not connected. Empty if it is, or while its first try is under way.
std::optional<UplinkTrouble> trouble_of(const Vitals& uplink);

}  // namespace troupe::link
