#include "runtime/cli/output_follower.hpp"

#include <algorithm>

namespace troupe::cli {
namespace {

/// For the node of an ended attempt to reconnect. Each takes a second. They are counted, not timed,
/// so that the time spent waiting for a controller is not held against the node.
constexpr unsigned most_tries_since_end = 15;

}  // namespace

std::string OutputFollower::peek(client::Client& client, const Job& job) {
  for (;;) {
    try {
      auto bytes = cursor_.peek(client, job);
      is_held_up_ = false;
      tries_since_end_ = 0;
      return bytes;
    } catch (const client::Refused& refusal) {
      const auto& attempt = *std::ranges::find(job.attempts, cursor_.attempt(), &Attempt::number);
      const bool was_held_up = std::exchange(is_held_up_, waits_out(refusal, attempt));
      if (is_held_up_) {
        if (!was_held_up) {
          status_->remark("waiting for the output of job " + to_text(job.ref()) + ": " +
                          refusal.what());
        }
        return {};
      }
      if (refusal.kind == RefusalKind::forbidden) throw;
      cursor_.skip_attempt();
      tries_since_end_ = 0;
      if (&attempt == &job.attempts.back() && job.state != JobState::pending) throw;
      status_->remark("the output of attempt " + std::to_string(attempt.number) +
                      " may stop short: " + refusal.what());
    }
  }
}

bool OutputFollower::waits_out(const client::Refused& refusal, const Attempt& attempt) {
  if (refusal.kind != RefusalKind::unavailable) return false;
  if (!attempt.outcome) return true;
  return attempt.outcome->state != JobState::lost && ++tries_since_end_ < most_tries_since_end;
}

}  // namespace troupe::cli
