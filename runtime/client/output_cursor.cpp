#include "runtime/client/output_cursor.hpp"

namespace troupe::client {

std::string OutputCursor::peek(Client& client, const Job& job) {
  return peek([&client](const api::ReadOutput& read) { return client.call(read); }, job);
}

std::string OutputCursor::peek(const Fetch& fetch, const Job& job) {
  for (const auto& attempt : job.attempts) {
    if (attempt.number < attempt_) continue;
    if (!attempt.steps.empty()) {
      enter(attempt);
      if (auto bytes = read(fetch, job, attempt); !bytes.empty()) return bytes;
    }
    if (attempt.outcome) attempt_ = attempt.number + 1;
  }
  return {};
}

std::string OutputCursor::read(const Fetch& fetch, const Job& job, const Attempt& attempt) {
  for (;;) {
    auto chunk = fetch(
        api::ReadOutput{job.ref(), attempt.number, stream_, offset_, reader_ == Reader::consumes});
    if (!chunk.bytes.empty()) return std::move(chunk.bytes);
    if (chunk.missing == 0) break;
    skip_gap(job, chunk.missing);
  }
  // Only the record of an ended attempt shows that the stream's end is missing.
  const auto& usage = attempt.usage;
  const auto length = stream_ == OutputStream::out ? usage.output_bytes : usage.error_bytes;
  if (offset_ < length) skip_gap(job, length - offset_);
  return {};
}

void OutputCursor::skip_gap(const Job& job, uint64_t bytes) {
  has_gaps_ = true;
  const auto start = std::exchange(offset_, offset_ + bytes);
  if (!on_gap_) return;
  on_gap_(
      "the standard " + std::string{stream_ == OutputStream::out ? "output" : "error"} +
      " of job " + to_text(job.ref()) + " lacks " + std::to_string(bytes) + " bytes from offset " +
      std::to_string(start) +
      ", which its node could not keep or has removed; --output FILE keeps all of a job's output");
}

void OutputCursor::enter(const Attempt& attempt) {
  const auto left = std::exchange(entered_, attempt.number);
  if (left == attempt.number) return;
  const auto& step = attempt.steps.front();
  const auto& path = stream_ == OutputStream::out ? step.output_path : step.error_path;
  // A later attempt appends to the same file, but a stream that the node keeps starts afresh.
  if (left != 0 && (path.empty() || path != path_)) offset_ = 0;
  path_ = path;
}

}  // namespace troupe::client
