#include "runtime/shepherd/step/verdict.hpp"

#include <sys/wait.h>

#include "protocol/records/text.hpp"

namespace troupe::shepherd {
namespace {

Outcome stopped(const StopRequest& stop) {
  const bool is_failure = is_final(stop.state) && stop.state != JobState::succeeded;
  return {.state = is_failure ? stop.state : JobState::cancelled,
          .detail = stop.detail,
          .node_at_fault = stop.state == JobState::lost};
}

Outcome out_of_memory(uint64_t limit) {
  return {.state = JobState::out_of_memory,
          .detail = limit > 0 ? "exceeded its memory limit of " + size_text(limit)
                              : "a process was killed because the node ran out of memory"};
}

Outcome cause_of_end(const Evidence& evidence) {
  if (evidence.stop) return stopped(*evidence.stop);
  if (evidence.ran_out_of_memory) return out_of_memory(evidence.memory_limit);
  if (evidence.start.failure) return *evidence.start.failure;
  if (!evidence.wait_status) return node_fault(JobState::lost, "its process could not be ended");
  const auto ending = ending_text(*evidence.wait_status);
  if (!evidence.start.started) {
    return node_fault(JobState::launch_failed, ending + " before its program started");
  }
  if (evidence.of_tasks) return *evidence.of_tasks;
  if (evidence.has_foreman) {
    return {.state = JobState::failed,
            .detail = "its foreman " + ending_predicate(*evidence.wait_status)};
  }
  if (*evidence.wait_status == 0) return {.state = JobState::succeeded, .detail = ending};
  return {.state = JobState::failed,
          .detail = evidence.last_words.empty() ? ending : evidence.last_words};
}

}  // namespace

Outcome verdict(const Evidence& evidence) {
  auto outcome = cause_of_end(evidence);
  if (const auto& tasks = evidence.of_tasks) {
    outcome.exit_status = tasks->exit_status;
    outcome.signal = tasks->signal;
  } else if (const auto status = evidence.wait_status) {
    if (WIFSIGNALED(*status)) outcome.signal = WTERMSIG(*status);
    if (WIFEXITED(*status) && evidence.start.started) outcome.exit_status = WEXITSTATUS(*status);
  }
  if (!evidence.output_loss.empty()) {
    outcome.detail += "; the node could not keep all of its output: " + evidence.output_loss;
  }
  return outcome;
}

}  // namespace troupe::shepherd
