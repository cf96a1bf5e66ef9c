#pragma once

#include "runtime/console/drawing/line.hpp"
#include "runtime/console/model/readings.hpp"

namespace troupe::console {

/// The end of a job's output. Nothing tells its length, so in a long one it leaps ahead, ever
/// farther until it overshoots: gigabytes take dozens of reads.
class OutputTail {
 public:
  /// Starts afresh for another job, attempt or stream. Nothing if the job has had no process.
  std::optional<Want> follow(const Job& job, OutputStream stream);
  /// Ignores other topics.
  void take(const std::string& topic, const Readings& readings);

  /// The last `most` lines, as a terminal would leave them, but with control codes spelt out.
  std::vector<Line> lines(size_t most = SIZE_MAX) const;
  bool is_known() const { return is_known_; }
  std::string problem(const Readings& readings) const { return readings.problem(topic_); }

 private:
  void take_chunk(const OutputChunk& chunk);

  std::string subject_;
  std::string topic_;
  std::string text_;
  uint64_t end_ = 0;  ///< Of `text_`, in the stream.
  uint64_t leap_ = 0;
  bool is_behind_ = false;
  bool is_known_ = false;
};

}  // namespace troupe::console
