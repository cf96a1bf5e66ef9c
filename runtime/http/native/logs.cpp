// A job's output, as a stream of bytes.

#include <algorithm>

#include "runtime/cli/views/history_view.hpp"
#include "runtime/client/output_cursor.hpp"
#include "runtime/http/native/operation.hpp"

namespace troupe::http {
namespace {

constexpr const char* output_type = "application/octet-stream";
constexpr std::array<std::string_view, 2> stream_names{"stdout", "stderr"};

client::OutputCursor cursor_for(const Job& job, const Input& input) {
  const auto chosen = input.read("stream", [](std::string_view word) {
    return choice_among(stream_names, word) == 0 ? OutputStream::out : OutputStream::err;
  });
  client::OutputCursor cursor{chosen.value_or(OutputStream::out), cli::last_started_attempt(job),
                              client::Reader::looks, [](const std::string& gap) {
                                throw Failure{410, gap};
                              }};
  cursor.start_at(input.count("offset", 0, INT64_MAX).value_or(0));
  return cursor;
}

/// The bytes that follow, or none for now. A follower outlasts the absence of a running attempt's
/// node, and goes on with the attempt that replaces a lost one.
std::string next_bytes(Exchange& exchange, client::OutputCursor& cursor, const Job& job,
                       bool follows) {
  for (;;) {
    try {
      return cursor.peek([&](const api::ReadOutput& read) { return exchange.call(read); }, job);
    } catch (const Failure& failure) {
      if (!follows || failure.kind != RefusalKind::unavailable) throw;
      const auto attempt = std::ranges::find(job.attempts, cursor.attempt(), &Attempt::number);
      if (!attempt->outcome) return {};
      if (attempt + 1 == job.attempts.end() && job.outcome) throw;
      cursor.skip_attempt();
    }
  }
}

void read_logs(Exchange& exchange, const Input& input) {
  using namespace std::chrono_literals;
  const bool follows = input.flag("follow");
  auto job = exchange.call(api::ShowJob{parse_job(input.capture("id"))}).job;
  // Of no attempt: it only refuses another user, which cannot be done once the answer has begun.
  exchange.call(api::ReadOutput{job.ref()});
  if (job.spec.array) {
    throw Failure{400, "job " + to_text(job.ref()) + " is an array; name an element, like " +
                           to_text(JobRef{job.id, job.spec.array->ranges.front().first})};
  }
  auto cursor = cursor_for(job, input);
  auto bytes = next_bytes(exchange, cursor, job, follows);
  exchange.begin_stream({.content_type = output_type});
  for (unsigned quiet_rounds = 0;; bytes = next_bytes(exchange, cursor, job, follows)) {
    if (!bytes.empty()) {
      exchange.write(bytes);
      cursor.advance(bytes.size());
      quiet_rounds = 0;
    } else if (follows && !job.outcome) {
      const auto pause = backoff(10ms, quiet_rounds++, 500ms);
      job = exchange.call(api::AwaitJob{.job = job.ref(), .patience = pause}).job;
    } else {
      return;
    }
  }
}

}  // namespace

Operations log_operations() {
  using enum Parameter::Takes;
  const Parameters query{{"stream", value, "stdout (the default) or stderr"},
                         {"offset", count, "the first byte to give"},
                         {"follow", flag, "go on until the job ends"}};
  return {{{"read_logs", "GET", "/jobs/{id}/logs", "Read a job's output", query},
           read_logs,
           output_type}};
}

}  // namespace troupe::http
