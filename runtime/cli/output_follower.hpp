#pragma once

#include "runtime/cli/output.hpp"
#include "runtime/client/output_cursor.hpp"

namespace troupe::cli {

/// Follows one of a job's streams through the absence and the loss of its nodes, and says what it
/// waits for or leaves out.
class OutputFollower {
 public:
  /// `status` must outlive it.
  OutputFollower(OutputStream stream, uint32_t first_attempt, StatusLine& status,
                 client::Reader reader = client::Reader::looks)
      : cursor_{stream, first_attempt, reader,
                [&status](auto gap) { status.remark(std::move(gap)); }},
        status_{&status} {}

  /// The bytes that follow, or none for now. Throws Refused if the rest of the latest attempt's
  /// output cannot be had; after that it goes on with the next attempt, if one comes.
  std::string peek(client::Client& client, const Job& job);
  void advance(size_t bytes) { cursor_.advance(bytes); }

  /// Whether more may come, even if the job has ended.
  bool is_held_up() const { return is_held_up_; }
  bool has_gaps() const { return cursor_.has_gaps(); }

 private:
  /// False if the attempt's output is not worth another try.
  bool waits_out(const client::Refused& refusal, const Attempt& attempt);

  client::OutputCursor cursor_;
  StatusLine* status_;
  bool is_held_up_ = false;
  unsigned tries_since_end_ = 0;
};

}  // namespace troupe::cli
