#pragma once

#include "runtime/simulation/world/program.hpp"
#include "runtime/simulation/world/scene.hpp"

namespace troupe::simulation {

/// One step in a host's spool: its shepherd and its program, as docs/execution.md describes them.
/// Any call may change its report, and leaves `advance` to be called.
class Shepherd {
 public:
  Shepherd(Scene& scene, std::string node, std::shared_ptr<const LaunchSpec> launch,
           Duration launch_takes, Duration clock_skew);

  /// Makes the changes that are due. `contact` is the node's latest with the controller.
  void advance(std::optional<Duration> contact);
  /// When `advance` may next have something to do.
  Duration next_change() const;

  void obey(const Control& control);
  void forget();
  /// The shepherd dies, and its job with it.
  void abandon(const std::string& cause);
  /// What was never synced is gone after a loss of power.
  void lose_outcome() { report_.outcome.reset(); }

  const StepReport& report() const { return report_; }
  bool is_forgotten() const { return is_forgotten_; }

 private:
  void start();
  void watch_limits();
  void stop(const StopRequest& request, Duration kill_at);
  Outcome natural_end() const;
  Outcome stopped_end() const;
  void end(Outcome outcome);
  Instant stamp() const { return genesis + scene_.now() + clock_skew_; }

  Scene& scene_;
  std::string node_;
  std::shared_ptr<const LaunchSpec> launch_;
  Program program_;
  Duration clock_skew_;
  StepReport report_;
  std::optional<Duration> time_limit_;
  Duration starts_at_;
  Duration exits_at_ = never;
  Duration kill_at_ = never;
  Duration lease_ends_at_ = never;
  bool is_running_ = false;
  bool is_forgotten_ = false;
};

}  // namespace troupe::simulation
