#pragma once

#include "runtime/client/client.hpp"

namespace troupe::client {

/// A job waits for a reader that `consumes`, and the node may then release what has been read.
enum class Reader { looks, consumes };

/// A place in one of a job's output streams, which goes on from each attempt into the next.
class OutputCursor {
 public:
  /// Gets a sentence on each run of bytes that the node does not have.
  using OnGap = std::function<void(std::string)>;

  using Fetch = std::function<OutputChunk(const api::ReadOutput&)>;

  OutputCursor(OutputStream stream, uint32_t first_attempt, Reader reader = Reader::looks,
               OnGap on_gap = {})
      : stream_{stream}, attempt_{first_attempt}, reader_{reader}, on_gap_{std::move(on_gap)} {}

  /// The bytes that follow, or none at the present end. If `job` had ended before this call, none
  /// means that none will come.
  std::string peek(Client& client, const Job& job);
  std::string peek(const Fetch& fetch, const Job& job);
  /// Before the first `peek`: skips so much of the first attempt that it reads.
  void start_at(uint64_t offset) { offset_ = offset; }
  void advance(size_t bytes) { offset_ += bytes; }
  bool has_gaps() const { return has_gaps_; }

  /// The attempt that the last `peek` read, or failed to read.
  uint32_t attempt() const { return entered_; }
  void skip_attempt() { attempt_ = entered_ + 1; }

 private:
  void enter(const Attempt& attempt);
  std::string read(const Fetch& fetch, const Job& job, const Attempt& attempt);
  void skip_gap(const Job& job, uint64_t bytes);

  OutputStream stream_;
  uint32_t attempt_;
  Reader reader_;
  OnGap on_gap_;
  bool has_gaps_ = false;
  uint32_t entered_ = 0;  ///< The attempt that `path_` and `offset_` belong to.
  std::string path_;
  uint64_t offset_ = 0;
};

}  // namespace troupe::client
