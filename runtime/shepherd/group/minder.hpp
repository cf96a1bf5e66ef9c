#pragma once

#include <optional>

#include "runtime/shepherd/group/task_setup.hpp"

namespace troupe::shepherd {

/// The foreman's hold on the process that minds one run of a task. That is the task's parent and
/// subreaper, so none of the task's processes gets lost. It also carries the task's output, so
/// the foreman never waits for a disk or a reader.
class Minder {
 public:
  struct End {
    std::optional<std::string> start_failure;
    int wait_status = 0;
    std::string remark;
  };

  /// Throws if there can be no such process.
  Minder(const ForemanSeat& seat, const Task& task, const ReadyTask& ready);

  /// What to wait for before `listen`.
  int fd() const { return line_.get(); }
  /// Gives the end once the task's last process is gone and its output is stored.
  std::optional<End> listen();
  bool has_started() const;

  /// To all of the task's processes.
  void send(int signal) const;

 private:
  pid_t pid_ = 0;
  Fd line_;
  std::string heard_;
};

}  // namespace troupe::shepherd
