#pragma once

#include "protocol/records/launcher_wire.hpp"
#include "runtime/simulation/world/shepherd.hpp"

namespace troupe::simulation {

/// What a launch or a hook says when it fails on purpose.
inline constexpr std::string_view broken_node = "something is broken on this node";

/// A node's spool and processes, which outlast its daemon, and its launcher's work on them.
class Host {
 public:
  Host(Scene& scene, std::string node, Duration clock_skew)
      : scene_{scene}, node_{std::move(node)}, clock_skew_{clock_skew} {}

  void obey(const launcher::Command& command);
  /// The launcher's way to its daemon; empty while there is none.
  std::function<void(launcher::Notice)> notify;

  void boot();
  /// All processes die, and the spool keeps only some of what it was never made to sync.
  void lose_power(bool wipes_disk);
  /// The zero of its steady clock.
  Duration clock_origin() const { return clock_origin_; }
  const std::map<StepId, Shepherd>& spool() const { return spool_; }

  // Its faults.
  void kill_shepherd(const StepId& step);
  /// A process outlasts SIGKILL for that long.
  void leave_stuck_process(Duration span);
  Duration launches_fail_until{};
  Duration launches_stall_until{};

 private:
  void launch(const std::shared_ptr<const LaunchSpec>& spec);
  void inspect(const StepId& step);
  void survey();
  /// Lets `change` act on the step, if there is one, and sees to all that follows.
  void tend(StepId step, const std::function<void(Shepherd&)>& change);
  void post(launcher::Notice notice) const;
  void post_stuck() const;

  Scene& scene_;
  std::string node_;
  Duration clock_skew_;
  Duration clock_origin_{};
  unsigned boots_ = 0;
  std::map<StepId, Shepherd> spool_;
  std::map<StepId, Duration> alarms_;
  std::optional<Duration> contact_;
  Duration stuck_until_{};
};

}  // namespace troupe::simulation
