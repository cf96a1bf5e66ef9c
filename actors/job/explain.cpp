#include "actors/job/explain.hpp"

#include "actors/job/attempt.hpp"
#include "actors/job/step_record.hpp"
#include "protocol/records/text.hpp"

namespace troupe {
namespace {

std::string in_brief(Dependencies dependencies) {
  constexpr size_t shown = 8;
  if (dependencies.terms.size() <= shown) return to_text(dependencies);
  const auto more = dependencies.terms.size() - shown;
  dependencies.terms.resize(shown);
  return to_text(dependencies) + " and " + std::to_string(more) + " more";
}

Wait before_start(const Job& job, const Dependencies& outstanding) {
  Wait wait{.since = job.since};
  if (job.held) {
    wait.reason = WaitReason::held;
    wait.detail = std::string{"it is held until "} +
                  (job.hold_binds_owner ? "an administrator's " : "") + "`troupe release " +
                  to_text(job.ref()) + '`';
  } else if (!job.stranded_by.empty() &&
             (!job.array || job.array->stranded == job.array->unstarted)) {
    wait.reason = WaitReason::dependency;
    wait.detail = job.stranded_by + "; it waits until it is cancelled, or `troupe update " +
                  to_text(job.ref()) + " --dependency` gives it another";
  } else if (job.awaits_dependencies || (job.array && job.array->blocked == job.array->unstarted)) {
    wait.reason = WaitReason::dependency;
    wait.detail = "it waits for " + in_brief(outstanding);
  } else if (job.not_before) {
    wait.reason = WaitReason::begin_time;
    wait.detail = "it may not start before " + to_text(*job.not_before);
    if (!job.attempts.empty()) {
      wait.detail += "; its last attempt ended: " + job.attempts.back().outcome->detail;
      if (job.spec.policies.stop_after_disconnect &&
          job.attempts.back().outcome->state == JobState::lost) {
        wait.detail += ", and by then its node will have stopped it";
      }
    }
    wait.deadline = wait.expected_start = job.not_before;
  } else {
    wait.reason = WaitReason::priority;
    wait.detail = "it is next in line for the scheduler's attention";
  }
  return wait;
}

std::string where(const Attempt& attempt) {
  const auto others = attempt.shares.size() - 1;
  return attempt.shares.front().node + (others == 0 ? "" : " and " + counted(others, "other node"));
}

Wait on_nodes(const Job& job, const Timeouts& timeouts, Instant now) {
  const auto& [stage, since] = job.live_attempt()->stages.back();
  const auto& node = job.live_attempt()->shares.front().node;
  Wait wait{.since = since};
  if (const auto allowed = attempt::allowance(job, timeouts)) {
    // An overdue order is repeated, with a new allowance.
    wait.deadline = since + *allowed * (std::max(now - since, Duration{}) / *allowed + 1);
  }
  const auto nodes = where(*job.live_attempt());
  const auto steps_left = unfinished_steps(*job.live_attempt()).size();
  if (stage == Stage::epilog && steps_left > 0) {
    wait.reason = WaitReason::killing;
    wait.detail =
        "its program has ended, and it waits for the stop of " + counted(steps_left, "step");
  } else if (stage == Stage::epilog) {
    wait.reason = WaitReason::epilog;
    wait.detail = "its program has ended, and the epilog runs on " + nodes +
                  "; one that takes over " + to_text(timeouts.hook) + " is killed";
  } else if (job.stop) {
    const auto grace = job.stop->grace.value_or(attempt::kill_timeout_of(job.spec, timeouts));
    wait.reason = WaitReason::killing;
    wait.detail = job.stop->detail + "; its processes on " + node +
                  " get SIGTERM, and SIGKILL after " + to_text(grace);
    if (now < since + grace) wait.deadline = since + grace;
  } else if (stage == Stage::dispatch) {
    wait.reason = WaitReason::dispatch;
    wait.detail = "it has yet to be accepted by " + nodes + "; past the deadline it is placed anew";
  } else if (stage == Stage::prolog) {
    wait.reason = WaitReason::prolog;
    wait.detail = "the prolog runs on " + nodes + "; if it fails or takes over " +
                  to_text(timeouts.hook) + ", the job is placed anew";
  } else if (stage == Stage::launch) {
    wait.reason = WaitReason::launch;
    wait.detail = "node " + node +
                  " is entering its folder, opening its files, running any task prolog and "
                  "starting its program; past the deadline the node is asked again";
  } else {
    wait.detail = "it is running on " + nodes;
    if (const auto limit = job.spec.policies.time_limit) wait.deadline = since + *limit;
  }
  return wait;
}

}  // namespace

Wait explain(const Job& job, const Dependencies& outstanding, const Timeouts& timeouts,
             Instant now) {
  if (job.outcome) return {.detail = job.outcome->detail, .since = job.since};
  if (job.live_attempt() != nullptr) return on_nodes(job, timeouts, now);
  if (job.stop) {
    return {WaitReason::killing, job.stop->detail + "; its elements are being stopped", job.since,
            job.since + timeouts.kill};
  }
  if (job.array && job.array->unstarted.empty() && !job.held) {
    return {.detail = "it waits for its elements to end; `troupe jobs --array " +
                      to_text(job.ref()) + "` says what each does",
            .since = job.since};
  }
  return before_start(job, outstanding);
}

}  // namespace troupe
