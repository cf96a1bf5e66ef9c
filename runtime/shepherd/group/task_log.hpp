#pragma once

#include "protocol/records/launch.hpp"
#include "runtime/posix/fd.hpp"

namespace troupe::shepherd {

/// One stream of one task, in the files alloc/logs/NAME.stdout.0, .1 and so on.
class TaskLog {
 public:
  /// Goes on where an earlier run of the task has left off. `folder` is the attempt's, and must
  /// outlive it.
  TaskLog(const Fd& folder, const std::string& task, OutputStream stream, const LogRule& rule);

  /// Makes its latest file, if that is missing. Throws.
  void open();
  /// What cannot be written is dropped.
  void append(std::string_view bytes);
  /// Why bytes were dropped; empty if none were.
  const std::string& loss() const { return loss_; }

 private:
  void rotate();

  const Fd& folder_;
  std::string stem_;  ///< A file's name without its number.
  LogRule rule_;
  uint64_t number_ = 0;
  Fd file_;
  uint64_t file_bytes_ = 0;
  std::string loss_;
};

}  // namespace troupe::shepherd
