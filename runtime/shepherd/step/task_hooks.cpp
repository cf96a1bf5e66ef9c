#include "runtime/shepherd/step/task_hooks.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "protocol/records/text.hpp"
#include "runtime/shepherd/hooks/outcome_variables.hpp"
#include "runtime/shepherd/step/job_start.hpp"
#include "runtime/shepherd/step/prolog_answer.hpp"
#include "runtime/shepherd/system/execution.hpp"

namespace troupe::shepherd {
namespace {

constexpr size_t most_prolog_answer_bytes = size_t{1} << 20;

/// Gives the hook's environment: the job's, as far as that is known yet.
std::string enter_step(const Site& site, const Assignment& assignment, const std::string& hook,
                       const Outcome* outcome) {
  const auto& launch = *assignment.launch;
  try {
    assignment.confine();
    if (must_become(launch.owner)) {
      // So that the hook can open them again, as /dev/stderr.
      for (const int pipe : {STDOUT_FILENO, STDERR_FILENO}) {
        std::ignore = ::fchown(pipe, launch.owner.uid, launch.owner.gid);
      }
    }
    limit_open_files(site.open_files);
    become(launch.owner, assignment.groups);
  } catch (const std::runtime_error& error) {
    throw Unusable{error.what()};
  }
  ::umask(launch.spec.streams.umask);

  auto changes = PrologAnswer::parse(assignment.prolog_answer).changes;
  // A task prolog may be what creates the folder.
  if (::chdir(launch.spec.streams.folder.c_str()) != 0) changes["PWD"] = "/";
  changes["TROUPE_HOOK"] = hook;
  changes["SLURM_SCRIPT_CONTEXT"] = outcome == nullptr ? "prolog_task" : "epilog_task";
  changes["SLURM_TASK_PID"].reset();
  if (outcome != nullptr) {
    for (auto& [name, value] : outcome_variables(*outcome)) changes[name] = std::move(value);
  }
  return job_environment(launch, whereabouts(site, launch), changes);
}

}  // namespace

WatchedProgram start_task_prolog(const Site& site, const Assignment& assignment,
                                 ProcessTree& tree) {
  return {tree, {{assignment.launch->task_prolog}, most_prolog_answer_bytes}, [&] {
            return enter_step(site, assignment, "task_prolog", nullptr);
          }};
}

WatchedProgram start_task_epilog(const Site& site, const Assignment& assignment, ProcessTree& tree,
                                 const Outcome& outcome) {
  return {tree, {{assignment.launch->task_epilog}}, [&] {
            return enter_step(site, assignment, "task_epilog", &outcome);
          }};
}

std::optional<Outcome> task_prolog_failure(ProgramEnd end, Duration timeout) {
  if (end.has_passed() && !end.answer_is_cut) return std::nullopt;
  end.output.insert(0, PrologAnswer::parse(end.answer).public_text);
  return Outcome{.state = JobState::launch_failed,
                 .detail = end.has_passed() ? "the task prolog printed more than " +
                                                  size_text(most_prolog_answer_bytes)
                                            : fault_of("task prolog", end, timeout),
                 .node_at_fault = end.how == Ending::unusable || end.how == Ending::orphaned};
}

}  // namespace troupe::shepherd
