// Looking at jobs, and acting on them.

#include <algorithm>

#include "config/values.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/effect.hpp"
#include "runtime/cli/views/history_view.hpp"
#include "runtime/cli/views/job_view.hpp"
#include "runtime/client/deadline.hpp"
#include "runtime/http/native/operation.hpp"

namespace troupe::http {
namespace {

struct JobList {
  std::vector<cli::JobSummary> jobs;
  std::optional<uint64_t> next;
  TROUPE_RECORD(JobList, jobs, next)
};

struct JobEventList {
  std::vector<cli::EventView> events;
  std::optional<uint64_t> next;
  TROUPE_RECORD(JobEventList, events, next)
};

JobRef job_in(const Input& input) { return parse_job(input.capture("id")); }

JobList list_jobs(Exchange& exchange, const Input& input) {
  api::ListJobs query{.user = input.text("user"),
                      .name = input.text("name"),
                      .after = input.count("after", 0, INT64_MAX).value_or(0),
                      .limit = input.limit(),
                      .node = input.text("node")};
  for (const auto& word : input.list("state")) query.states.push_back(parse_enum<JobState>(word));
  if (const auto id = input.read("array", parse_job)) {
    const auto array = exchange.call(api::ShowJob{*id}).job;
    if (!array.array) throw Failure{400, "array: job " + to_text(*id) + " is not an array"};
    query.elements_of = array.id;
  }
  query.ended_too =
      input.flag("all") || query.elements_of || std::ranges::any_of(query.states, is_final);
  const auto page = exchange.call(std::move(query));
  JobList list{std::vector<cli::JobSummary>(page.jobs.size()), page.next};
  std::ranges::transform(page.jobs, list.jobs.begin(), cli::summary_of);
  return list;
}

cli::JobDetails show_job(Exchange& exchange, const Input& input) {
  return cli::details_of(exchange.call(api::ShowJob{job_in(input)}), wall_clock());
}

cli::WhyView explain_job(Exchange& exchange, const Input& input) {
  return cli::why_of(exchange.call(api::ShowJob{job_in(input)}));
}

JobEventList list_job_events(Exchange& exchange, const Input& input) {
  const auto page =
      exchange.call(api::ListEvents{job_in(input), input.count("after", 0, INT64_MAX).value_or(0)});
  JobEventList list{std::vector<cli::EventView>(page.events.size()), page.next};
  std::ranges::transform(page.events, list.events.begin(), cli::event_view);
  return list;
}

cli::JobDetails wait_for_job(Exchange& exchange, const Input& input) {
  const auto job = job_in(input);
  const client::Deadline deadline{input.duration("timeout").value_or(std::chrono::minutes{5})};
  while (!exchange.call(api::AwaitJob{.job = job, .patience = deadline.remaining()}).job.outcome &&
         !deadline.has_passed()) {
  }
  return show_job(exchange, input);
}

cli::Effect act_on_job(Exchange& exchange, const Input& input, command::Any command) {
  const auto job = job_in(input);
  return {to_text(job), true, exchange.call(api::Act{job, std::move(command)}).note};
}

template <class Command>
cli::Effect tell_job(Exchange& exchange, const Input& input) {
  return act_on_job(exchange, input, Command{});
}

cli::Effect hold_job(Exchange& exchange, const Input& input) {
  return act_on_job(exchange, input, command::Hold{.binds_owner = true});
}

cli::Effect requeue_job(Exchange& exchange, const Input& input) {
  return act_on_job(exchange, input, command::Requeue{input.flag("hold")});
}

cli::Effect signal_job(Exchange& exchange, const Input& input) {
  return act_on_job(
      exchange, input,
      command::Signal{input.read("signal", config::parse_signal).value_or(0),
                      input.read("to", parse_enum<SignalTarget>).value_or(SignalTarget::all)});
}

}  // namespace

Operations job_operations() {
  using enum Parameter::Takes;
  const Parameter after{"after", count, "`next` of the page before"};
  const Parameters filters{{"all", flag, "ended jobs too"},
                           {"user", value, "only this user's"},
                           {"name", value, "only those with this name"},
                           {"state", list, "only those in these states, final ones too"},
                           {"node", value, "instead, the jobs and elements on this node now"},
                           {"array", value, "instead, the elements of this array"},
                           after,
                           limit_parameter()};
  const Parameters timeout{{"timeout", value, "then answer with the job as it is; default 5m"}};
  const Parameters held{{"hold", flag, "leave it held"}};
  const Parameters signal{{"signal", value, "like USR1, SIGTERM or 10", true},
                          {"to", value, "leader, children, steps or all (the default)"}};
  return {
      answering({"list_jobs", "GET", "/jobs", "List unfinished jobs", filters}, list_jobs),
      answering({"show_job", "GET", "/jobs/{id}", "Show a job and its attempts"}, show_job),
      answering({"explain_job", "GET", "/jobs/{id}/why", "Say what a job waits for"}, explain_job),
      answering({"list_job_events", "GET", "/jobs/{id}/events", "List a job's events", {after}},
                list_job_events),
      answering({"wait_for_job", "GET", "/jobs/{id}/wait", "Show a job once it has ended", timeout},
                wait_for_job),
      answering({"cancel_job", "POST", "/jobs/{id}/cancel", "End a job"},
                tell_job<command::Cancel>),
      answering({"hold_job", "POST", "/jobs/{id}/hold", "Keep a pending job from starting"},
                hold_job),
      answering({"release_job", "POST", "/jobs/{id}/release", "Let a held job start"},
                tell_job<command::Release>),
      answering({"requeue_job", "POST", "/jobs/{id}/requeue", "Queue a job again", {}, held},
                requeue_job),
      answering({"signal_job", "POST", "/jobs/{id}/signal", "Signal a running job", {}, signal},
                signal_job),
  };
}

}  // namespace troupe::http
