#include "runtime/replay/model/pretend_jobs.hpp"

#include <algorithm>

#include "actors/scheduling/history.hpp"
#include "protocol/records/site_programs.hpp"

namespace troupe::replay {
namespace {

/// Elements are separate jobs here, but their throttle and their admission are the array's.
Standing array_standing(const Submission& element, uint64_t units, bool has_ended) {
  const auto& [owner, spec, max_running] = *element.request;
  return {.job = element.ref.id,
          .ref{element.ref.id},
          .version = 1,
          .ended = has_ended,
          .max_running = max_running,
          .association = association_of(spec, owner),
          .units = units};
}

}  // namespace

PretendJobs::PretendJobs(const ClusterConfig& config, Observer observer)
    : half_life_{config.priority.half_life},
      default_grace_{config.timeouts.kill},
      observer_{std::move(observer)} {}

void PretendJobs::submit(Submission submission, Instant now, Mail& mail) {
  if (submission.ref.index) ++elements_[submission.ref.id];
  if (submission.admitted_together > 0) {
    mail.standings.push_back(array_standing(submission, submission.admitted_together, false));
    mail.standings.push_back(array_standing(submission, 0, false));
  }
  auto& job = jobs_[submission.id];
  job = {.submission = std::move(submission), .submitted = now};
  mail.standings.push_back(change(job, JobState::pending, now));
}

void PretendJobs::on_offer(Offer offer, Instant now, Mail& mail) {
  for (auto& placement : offer.placements) {
    auto* found = jobs_.find(placement.job);
    if (found == nullptr || found->version != offer.ticket) continue;
    auto& job = *found;
    const auto end = now + job.submission.run_time;
    job.attempt = ++last_attempt_;
    attempts_[job.attempt] = {placement.job, std::move(placement.shares), job.since, now, end};
    ends_.emplace(end, job.attempt);
    mail.standings.push_back(change(job, JobState::running, now));
    observer_.on_start(job.submission);
  }
}

void PretendJobs::on_preempt(const Preempt& preempt, Instant now, Mail& mail) {
  const auto found = attempts_.find(preempt.attempt);
  if (found == attempts_.end() || found->second.stop) return;
  auto& attempt = found->second;
  attempt.stop = preempt.request;
  ends_.erase({attempt.end, preempt.attempt});
  attempt.end = std::min(attempt.end, now + preempt.request.grace.value_or(default_grace_));
  ends_.emplace(attempt.end, preempt.attempt);
  mail.standings.push_back(change(jobs_.at(attempt.job), JobState::stopping, now));
}

void PretendJobs::end_those_due(Instant now, Mail& mail) {
  while (!ends_.empty() && ends_.begin()->first <= now) {
    end(ends_.extract(ends_.begin()).value().second, mail);
  }
}

void PretendJobs::end(uint32_t number, Mail& mail) {
  auto entry = attempts_.extract(number);
  auto& attempt = entry.mapped();
  auto& job = jobs_.at(attempt.job);
  const auto& [owner, spec, max_running] = *job.submission.request;
  Run run{attempt.job,
          job.submitted,
          attempt.queued,
          attempt.start,
          attempt.end,
          millicpus_of(spec.demand),
          millicpus_of(attempt.shares)};
  if (attempt.stop && run.length() < job.submission.run_time) {
    const bool again = attempt.stop->then_requeue && spec.policies.requeue;
    run.ending = again ? Run::Ending::requeued : Run::Ending::cancelled;
  }
  const auto state =
      run.ending == Run::Ending::finished ? JobState::succeeded : JobState::cancelled;

  auto& history = histories_[owner.name];
  charge(history,
         {.attempt{run.job, number},
          .job = job.submission.ref,
          .owner = owner,
          .partition = spec.policies.partition,
          .shares = std::move(attempt.shares),
          .outcome = Outcome{.state = state},
          .account = spec.policies.account,
          .qos = spec.policies.qos,
          .started_at = run.start,
          .ended_at = run.end},
         half_life_);
  mail.histories[owner.name] = history;

  observer_.on_end(run);
  job.attempt = 0;
  const bool is_requeued = run.ending == Run::Ending::requeued;
  mail.standings.push_back(change(job, is_requeued ? JobState::pending : state, run.end));
  if (is_requeued) return;
  if (const auto& ref = job.submission.ref; ref.index && --elements_[ref.id] == 0) {
    elements_.erase(ref.id);
    mail.standings.push_back(array_standing(job.submission, 0, true));
  }
  jobs_.erase(run.job);
}

Standing PretendJobs::change(Unfinished& job, JobState state, Instant now) {
  const auto& ref = job.submission.ref;
  const auto& request = job.submission.request;
  record_.id = job.submission.id;
  record_.version = record_.ticket = ++job.version;
  record_.owner = request->owner;
  record_.spec = request->spec;
  record_.element = ref.index ? std::optional{Membership{ref.id, *ref.index}} : std::nullopt;
  record_.submitted_at = job.submitted;
  record_.state = state;
  record_.since = job.since = now;
  record_.stop.reset();
  record_.attempts.clear();
  if (job.attempt != 0) {
    const auto& attempt = attempts_.at(job.attempt);
    record_.stop = attempt.stop;
    record_.attempts.push_back({.number = job.attempt,
                                .shares = attempt.shares,
                                .stages = {{Stage::running, attempt.start}}});
  }
  return standing_of(record_);
}

std::optional<Instant> PretendJobs::next_end() const {
  return ends_.empty() ? std::nullopt : std::optional{ends_.begin()->first};
}

const Submission* PretendJobs::oldest() const {
  const auto* job = jobs_.lowest();
  return job == nullptr ? nullptr : &job->submission;
}

}  // namespace troupe::replay
