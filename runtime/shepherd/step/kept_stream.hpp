#pragma once

#include <cstdint>
#include <string>

#include "runtime/shepherd/spool/spool.hpp"
#include "runtime/shepherd/system/descriptors.hpp"

namespace troupe::shepherd {

/// No more segments of one stream are on disk at a time.
inline constexpr size_t window_segments = 64;

/// A job's stream that the node keeps: a pipe, copied into files of the spool, which appear with
/// their first byte. While there is no room the pipe is not read, so the job waits for its reader.
/// If that takes too long, bytes are dropped until there is room again.
class KeptStream {
 public:
  /// `spool` must outlive it.
  void open(const Spool& spool, const StepId& step, OutputStream stream, const User& owner);

  /// -1 unless it is open.
  int job_end() const { return pipe_.write.get(); }
  void close_job_end() { pipe_.write.reset(); }

  // What to wait for before `advance`.
  pollfd watch() const { return {waiting_.empty() ? pipe_.read.get() : -1, POLLIN}; }
  Deadline next_deadline() const { return waiting_.empty() ? never : retry_at_; }
  /// Copies one block, if it can.
  void advance(const pollfd& watched);
  /// Copies what is left once the job has ended, without waiting.
  void drain();
  /// For a job that is being stopped, whose time must not go to waiting for a reader who has left.
  void hurry() { is_hurried_ = true; }

  /// All that the job has written, kept or not.
  uint64_t length() const { return length_; }
  /// Why bytes were dropped; empty if none were.
  const std::string& loss() const { return loss_; }

 private:
  bool fetch();
  void place();
  bool has_open_segment() const { return file_ && length_ - held_.back() < segment_bytes; }
  bool is_window_full();
  bool has_room() const;
  bool is_worth_waiting();
  void store();
  void drop(std::string cause);

  const Spool* spool_ = nullptr;
  StreamFiles files_;
  Pipe pipe_;
  std::string waiting_;         ///< Read from the pipe, and neither stored nor dropped yet.
  uint64_t length_ = 0;         ///< Without `waiting_`.
  std::vector<uint64_t> held_;  ///< The starts of the segments that may still be on disk.
  Fd file_;                     ///< The last of them, unless a gap follows it.
  std::string loss_;

  std::optional<Deadline> stalled_since_;
  Instant seen_use_;
  Deadline retry_at_;
  Deadline purge_at_;
  bool is_hurried_ = false;
};

}  // namespace troupe::shepherd
