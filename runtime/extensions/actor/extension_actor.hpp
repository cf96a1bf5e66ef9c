#pragma once

#include "actors/core/supervisor.hpp"
#include "protocol/interfaces/extensions.hpp"
#include "runtime/extensions/actor/extensions.hpp"
#include "runtime/extensions/guest/call.hpp"
#include "runtime/extensions/library/stamp.hpp"

namespace troupe::hosting {

/// A call that has begun is always answered. So one that gets no answer may be sent again.
struct Consult {
  using Answer = Verdict;
  std::optional<Role> role;  ///< Unset: call nothing, but answer once it has started.
  Errand errand;
  caf::actor_clock::time_point due;  ///< It is not begun later.
  TROUPE_MESSAGE(Consult)
};

/// Finish after the present call.
struct Retire {
  TROUPE_MESSAGE(Retire)
};

using ExtensionHandle = caf::typed_actor<Answers<Consult>, Takes<Reconfigured>, Takes<Retire>>;

inline Address<ExtensionHandle> extension_at(const std::optional<std::string>& node,
                                             const std::string& name) {
  return {at::extensions(node).path + '/' + name};
}

/// More failures than this within `failure_period` switch an extension off.
inline constexpr unsigned tolerated_failures = 4;
inline constexpr Duration failure_period = std::chrono::minutes{10};

/// It finishes once `config` is no longer in force.
ChildSpec extension_actor(const Premises& premises, const std::string& name,
                          const ExtensionConfig& config);

}  // namespace troupe::hosting
