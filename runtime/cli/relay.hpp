#pragma once

#include "runtime/cli/interruption.hpp"
#include "runtime/cli/output_follower.hpp"

namespace troupe::cli {

/// Copies one of a job's streams to a descriptor of the caller's.
class Relay {
 public:
  Relay(OutputStream stream, int fd, const Interruption& interruption, StatusLine& status);

  /// Copies what one read brings, and tells whether there was any. After a fault in writing it
  /// does no more, and after one in reading no more until the next attempt.
  bool pump(client::Client& client, const Job& job);

  /// Whether more may come, even if the job has ended.
  bool is_held_up() const { return !failed_ && output_.is_held_up(); }
  /// Whether some output of the latest attempt did not reach the caller.
  bool has_failed() const { return failed_ || cut_short_; }
  /// Whether the node lacked some output, of any attempt.
  bool has_gaps() const { return output_.has_gaps(); }
  /// Whether the caller takes no more.
  bool is_closed() const { return closed_; }

 private:
  void deliver(std::string_view bytes);

  int fd_;
  const Interruption* interruption_;
  StatusLine* status_;
  OutputFollower output_;
  std::optional<size_t> cut_short_;  ///< How many attempts the job had when reading failed.
  bool failed_ = false;
  bool closed_ = false;
};

}  // namespace troupe::cli
