#pragma once

#include <optional>
#include <vector>

#include "protocol/records/job_spec.hpp"
#include "protocol/records/outcome.hpp"
#include "runtime/shepherd/system/descriptors.hpp"

namespace troupe::shepherd {

/// When each task of a group starts, starts again and is stopped, by Nomad's rules. It touches no
/// process and reads no clock. Tasks go by their index.
class Lifecycle {
 public:
  /// `signal` is the task's own kill signal.
  enum class Deed { start, signal, kill };
  struct Order {
    size_t task;
    Deed deed;
  };

  /// `tasks` must outlive it, and each must have a plan.
  Lifecycle(const std::vector<Task>& tasks, Deadline now, Instant stamp);

  void set_time(Deadline now, Instant stamp);
  /// To be called until it gives nothing, whenever something has happened or time has passed.
  std::optional<Order> next_order();
  Deadline next_deadline() const;

  // What has come of an order to start.
  void on_set_up(size_t task);
  void on_set_up_failed(size_t task, const std::string& cause);
  void on_started(size_t task);
  void on_start_failed(size_t task, const std::string& cause);
  void on_ended(size_t task, int wait_status, const std::string& remark = {});

  /// Of the whole group.
  void stop();

  /// Whether an order to start is still without its answer.
  bool is_starting() const;
  bool is_over() const;
  /// The reports that have changed since the last call.
  std::vector<TaskReport> take_changes();
  /// That of the first task to fail, or else of the first main task.
  Outcome outcome() const;

 private:
  enum class Stage { waiting, starting, running, resting, dead };

  struct Member {
    const TaskPlan* plan;
    TaskReport report;
    uint64_t serial_taken = 0;
    Stage stage = Stage::waiting;
    Outcome last_end;
    Deadline restart_at = never;
    Deadline interval_ends_at;
    uint32_t ends_in_interval = 0;
    bool is_doomed = false;  ///< It is to be stopped when its turn comes, and never starts again.
    Deadline signal_at = never;
    Deadline kill_at = never;

    bool is_dead() const { return stage == Stage::dead; }
    bool is_sidecar() const;
    int turn_to_stop() const;
  };

  bool may_start(const Member& member) const;
  bool has_turn_to_stop(const Member& member) const;
  std::optional<Deed> next_deed(Member& member);
  void give_up_start(Member& member, TaskEventKind kind, const std::string& cause);
  void restart_or_fail(Member& member);
  void finish(Member& member, bool has_failed);
  void bury(Member& member);
  void doom(Member& member);
  void wind_down(TaskEventKind why, const std::string& detail);
  void note(Member& member, TaskEvent event);

  std::vector<Member> members_;
  Deadline now_;
  Instant stamp_;
  bool is_stopped_ = false;
  std::optional<Outcome> first_failure_;
};

}  // namespace troupe::shepherd
