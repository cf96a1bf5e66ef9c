#pragma once

#include "runtime/client/client.hpp"

namespace troupe::client {

/// A place in one of a job's output streams, which goes on from each attempt into the next.
class OutputCursor {
 public:
  OutputCursor(OutputStream stream, uint32_t first_attempt)
      : stream_{stream}, attempt_{first_attempt} {}

  /// The bytes that follow, or none at the present end. If `job` had ended before this call, none
  /// means that none will come.
  std::string peek(Client& client, const Job& job);
  void advance(size_t bytes) { offset_ += bytes; }

  /// The attempt that the last `peek` read, or failed to read.
  uint32_t attempt() const { return entered_; }
  void skip_attempt() { attempt_ = entered_ + 1; }

 private:
  void enter(const Attempt& attempt);

  OutputStream stream_;
  uint32_t attempt_;
  uint32_t entered_ = 0;  ///< The attempt that `path_` and `offset_` belong to.
  std::string path_;
  uint64_t offset_ = 0;
};

}  // namespace troupe::client
