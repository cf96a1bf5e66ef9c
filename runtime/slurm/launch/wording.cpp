#include "runtime/slurm/launch/wording.hpp"

#include <cstring>

#include "runtime/cli/views/clock.hpp"

namespace troupe::slurm {
namespace {

namespace notice = tasks::notice;
using std::to_string;
using tasks::Lines;

std::string step_id_text(const StepId& step) {
  return to_string(step.attempt.job) + '.' + to_string(shown_number(step.number));
}

std::string_view cause_in_banner(JobState state) {
  switch (state) {
    case JobState::timed_out: return " DUE TO TIME LIMIT";
    case JobState::lost: return " DUE TO NODE FAILURE";
    default: return "";
  }
}

struct SlurmsWording {
  config::slurm::Launcher launcher;

  Lines operator()(const notice::Trouble& it) const { return {"error: " + it.text}; }

  Lines operator()(const notice::JobWaits& it) const {
    const auto id = to_string(it.job);
    Lines lines{"job " + id + " queued and waiting for resources", "job " + id + ": " + it.why};
    if (launcher == config::slurm::Launcher::salloc) {
      lines.insert(lines.begin(), "Pending job allocation " + id);
    }
    return lines;
  }

  Lines operator()(const notice::JobStarts& it) const {
    return {"job " + to_string(it.job) + " has been allocated resources"};
  }

  Lines operator()(const notice::StepWaits& it) const {
    return {"Job " + to_string(it.job) + " step creation temporarily disabled, retrying (" +
            it.why + ')'};
  }

  Lines operator()(const notice::StepStarts& it) const {
    return {"Step created for job " + to_string(it.job)};
  }

  Lines operator()(const notice::TasksFailed& it) const {
    const auto lead = "error: " + it.node + ": " + tasks::tasks_text(it.ranks) + ": ";
    Lines lines;
    if (!it.how.failure.empty()) lines.push_back(lead + it.how.failure);
    lines.push_back(lead + (it.how.signal ? ::strsignal(*it.how.signal)
                                          : "Exited with exit code " +
                                                to_string(it.how.exit_status.value_or(1))));
    return lines;
  }

  Lines operator()(const notice::Status& it) const {
    const auto lead = "StepId=" + step_id_text(it.step) + ' ';
    Lines lines{"interrupt (one more within 1 sec to abort)"};
    if (!it.running.empty()) lines.push_back(lead + tasks::tasks_text(it.running) + ": running");
    if (!it.ended.empty()) lines.push_back(lead + tasks::tasks_text(it.ended) + ": exited");
    return lines;
  }

  Lines operator()(const notice::Cancelling& it) const {
    return {"Terminating StepId=" + step_id_text(it.step) + ": " + it.cause};
  }

  Lines operator()(const notice::StepCutShort& it) const {
    const auto id = step_id_text(it.step);
    const auto state = it.outcome.state;
    Lines lines;
    if (state == JobState::out_of_memory) {
      lines.push_back("error: StepId=" + id + ": Out Of Memory");
    } else if (state != JobState::failed && state != JobState::launch_failed &&
               !it.first_node.empty()) {
      auto time = cli::local_text(wall_clock());
      time.at(time.find(' ')) = 'T';
      lines.push_back("error: *** STEP " + id + " ON " + it.first_node + " CANCELLED AT " + time +
                      std::string{cause_in_banner(state)} + " ***");
    }
    if (lines.empty() || !it.outcome.detail.empty()) {
      lines.push_back("error: StepId=" + id + " " + std::string{name_of(state)} + ": " +
                      it.outcome.detail);
    }
    return lines;
  }
};

}  // namespace

tasks::Wording slurms_wording(config::slurm::Launcher launcher, bool quiet) {
  return [launcher, quiet](const tasks::Notice& what) {
    auto lines = std::visit(SlurmsWording{launcher}, what);
    std::erase_if(lines, [&](const auto& line) { return quiet && !line.starts_with("error: "); });
    return lines;
  };
}

std::string_view verdict_on_step(const client::Refused& refusal, const StepDemand& demand,
                                 const Job& job) {
  if (refusal.kind == RefusalKind::forbidden) return "Access/permission denied";
  if (refusal.kind == RefusalKind::wrong_state) return "Job/step already completing or completed";
  int64_t millicpus = 0;
  for (const auto& share : job.attempts.back().shares) millicpus += share.resources.millicpus;
  if (demand.overcommits || demand.tasks.value_or(1) * demand.millicpus_per_task <= millicpus) {
    if (demand.gpus_per_node + demand.gpus_per_task > 0) {
      return "Invalid generic resource (gres) specification";
    }
    if (demand.memory_bytes_per_node + demand.memory_bytes_per_task > 0) {
      return "Memory required by task is not available";
    }
  }
  return "More processors requested than permitted";
}

void tell_of_revocation(tasks::Session& session, JobId job, const Outcome& outcome) {
  session.say("Job allocation " + to_string(job) + " has been revoked.");
  if (!outcome.detail.empty()) session.say("job " + to_string(job) + ": " + outcome.detail);
}

}  // namespace troupe::slurm
