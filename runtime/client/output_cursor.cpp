#include "runtime/client/output_cursor.hpp"

namespace troupe::client {

std::string OutputCursor::peek(Client& client, const Job& job) {
  for (const auto& attempt : job.attempts) {
    if (attempt.number < attempt_) continue;
    if (!attempt.steps.empty()) {
      enter(attempt);
      auto chunk = client.call(api::ReadOutput{job.ref(), attempt.number, stream_, offset_});
      if (!chunk.bytes.empty()) return std::move(chunk.bytes);
    }
    if (attempt.outcome) attempt_ = attempt.number + 1;
  }
  return {};
}

void OutputCursor::enter(const Attempt& attempt) {
  if (std::exchange(entered_, attempt.number) == attempt.number) return;
  const auto& step = attempt.steps.front();
  const auto& path = stream_ == OutputStream::out ? step.output_path : step.error_path;
  // A later attempt appends to the same file, but a stream that the node keeps starts afresh.
  if (path.empty() || path != path_) offset_ = 0;
  path_ = path;
}

}  // namespace troupe::client
