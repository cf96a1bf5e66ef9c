#pragma once

// The pipe through which a foreman tells its shepherd how the tasks fare.

#include "protocol/records/launch.hpp"
#include "runtime/shepherd/system/descriptors.hpp"

namespace troupe::shepherd {

struct ForemanNews {
  std::vector<TaskReport> tasks;  ///< Those that have changed.
  std::optional<Outcome> outcome;
  TROUPE_RECORD(ForemanNews, tasks, outcome)
};

void tell_shepherd(int line, const ForemanNews& news);

/// The shepherd's end. A foreman runs as the user, so nothing that it says can name another task,
/// outgrow the step's file, blame the node or flood the controller.
class ForemanLine {
 public:
  /// Gives the foreman's end.
  Fd open(const std::vector<Task>& tasks);
  bool was_opened() const { return !names_.empty(); }

  pollfd watch() const { return {pipe_.get(), POLLIN}; }
  /// Brings `reports` up to date with what has come.
  void listen(std::vector<TaskReport>& reports);

  /// When the changes that have been heard are to be published.
  Deadline news_due_at() const { return news_due_at_; }
  void note_published();

  const std::optional<Outcome>& outcome() const { return outcome_; }

 private:
  void take_frames(std::vector<TaskReport>& reports);
  void accept(TaskReport report, std::vector<TaskReport>& reports);

  std::vector<std::string> names_;
  Fd pipe_;
  std::string unread_;
  Deadline news_due_at_ = never;
  Deadline quiet_until_;
  std::optional<Outcome> outcome_;
};

}  // namespace troupe::shepherd
