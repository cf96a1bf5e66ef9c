#pragma once

#include "protocol/records/cluster_config.hpp"
#include "protocol/records/node.hpp"
#include "protocol/records/site_programs.hpp"
#include "protocol/records/standing.hpp"

namespace troupe {

/// What a node's other machines know.
struct PowerView {
  const PowerPool& pool;
  Duration clock;
  bool is_heard;  ///< In session, and responding.
  bool is_lost;
  bool is_open;    ///< Not drained: an operator who works on a node wants its power left alone.
  bool is_vacant;  ///< Closed for work, and the scheduler has confirmed that it has none.
  std::optional<Occupancy> occupancy;
};

/// Boots and suspends one node. Evidence beats belief: a node that heartbeats is not off.
class PowerMachine {
 public:
  /// A program that was under way is wished for again, as it may never have run.
  PowerMachine(const NodeRecord& stored, uint64_t first_serial);

  void on_heartbeat(const PowerView& view);
  void on_progress(const PowerProgress& progress, const PowerView& view);
  void ask_up(bool is_lost);
  void ask_down();
  /// Makes one transition, if one is due.
  bool step(const PowerView& view);

  Power power() const;
  bool is_down_asked() const { return down_asked_; }
  bool is_suspend_owed() const { return power() == Power::off && !suspend_fault_.empty(); }
  /// Whether it is on, booting or may be booted, as far as power goes.
  bool allows_work() const;
  uint32_t failed_boots() const { return failed_boots_; }
  /// When `step` will next have something to do by itself.
  std::optional<Duration> due() const { return due_; }

  uint64_t serial() const { return serial_; }
  /// The program that it waits to see begun.
  std::optional<PowerAction> wish() const { return has_begun_ ? std::nullopt : action(); }

  /// Empty while it is simply on.
  std::string detail() const;
  const std::string& warning() const { return warning_; }

 private:
  // `withdrawing`: closed, until the scheduler confirms that it booked nothing meanwhile.
  // `listening`: the suspend has had its time, and the next heartbeat or its absence decides.
  // `resting`: off, and not to be booted again just yet.
  enum class Phase {
    on,
    withdrawing,
    reporting_failure,
    suspending,
    listening,
    resting,
    off,
    booting
  };

  std::optional<PowerAction> action() const;
  bool enter(Phase phase, std::optional<Duration> due = {});
  bool suspend(std::string cause);
  bool fail_boot(const std::string& fault, const PowerView& view);
  bool step_while_on(const PowerView& view);
  bool step_while_off(const PowerView& view);
  bool fall_silent(const PowerView& view);

  Phase phase_;
  std::optional<Duration> due_;
  uint64_t serial_;
  bool has_begun_ = false;
  bool up_asked_ = false;
  bool down_asked_;
  uint64_t uses_ = 0;
  Duration idle_since_{};
  uint32_t failed_boots_ = 0;
  uint32_t failed_suspends_ = 0;
  Duration rest_until_{};
  std::string cause_;  ///< Of the latest suspend.
  std::string suspend_fault_;
  std::string warning_;
};

}  // namespace troupe
