#include "runtime/replay/driver/replay.hpp"

#include <span>

#include "actors/job/entitlement.hpp"
#include "runtime/replay/driver/driver.hpp"

namespace troupe::replay {
namespace {

/// With nothing running and nothing more to submit, only a reservation can still let a job start.
constexpr Duration longest_idleness = std::chrono::days{366};
constexpr size_t instants_between_reports = 1024;

void leave_out(LeftOut& left_out, const JobRef& job, const std::string& cause, uint64_t count) {
  if (left_out.count == 0) left_out.example = "job " + to_text(job) + ": " + cause;
  left_out.count += count;
}

bool come_together(const RecordedJob& one, const RecordedJob& other) {
  return one.ref.index && other.ref.index && one.ref.id == other.ref.id &&
         one.submitted == other.submitted && one.request == other.request &&
         one.time_limit == other.time_limit;
}

class Replay {
 public:
  Replay(const Workload& workload, const Policy& policy)
      : workload_{workload},
        config_{policy.config},
        schedule_{.policy = policy.name},
        driver_{config_,
                workload.nodes,
                workload.jobs.empty() ? Instant{} : workload.jobs.front().submitted,
                {.on_end = [this](const Run& run) {
                  schedule_.runs.push_back(run);
                  last_activity_ = run.end;
                }}} {
    schedule_.millicpus = driver_.millicpus();
  }

  Schedule run(const std::function<void(size_t, Instant)>& progress) && {
    const auto& jobs = driver_.jobs();
    for (size_t instants = 0; const auto at = next_instant(); ++instants) {
      driver_.advance(*at, admit_those_of(*at));
      if (progress && instants % instants_between_reports == 0) {
        progress(submitted_ - jobs.pending(), *at);
      }
    }
    if (const auto* job = jobs.oldest()) {
      const auto wait = driver_.wait_of(job->id);
      leave_out(schedule_.never_started, job->ref, wait ? wait->detail : "it is still queued",
                jobs.pending());
    }
    return std::move(schedule_);
  }

 private:
  std::optional<Instant> next_instant() const {
    const auto event = driver_.next_event();
    if (submitted_ < workload_.jobs.size()) {
      return std::min(event.value_or(Instant::max()), workload_.jobs[submitted_].submitted);
    }
    if (driver_.jobs().running() > 0) return event;
    return driver_.jobs().pending() > 0 && event <= last_hope() ? event : std::nullopt;
  }

  Instant last_hope() const {
    auto last = last_activity_;
    for (const auto& [name, reservation] : config_.reservations) {
      for (const auto edge : {reservation.start, reservation.end}) {
        if (edge - last_activity_ <= longest_idleness) last = std::max(last, edge);
      }
    }
    // The scheduler's timers need not fall on the very instant.
    return last + std::chrono::minutes{1};
  }

  std::vector<Submission> admit_those_of(Instant at) {
    std::vector<Submission> admitted;
    auto rest = std::span{workload_.jobs}.subspan(submitted_);
    while (!rest.empty() && rest.front().submitted <= at) {
      size_t count = 1;
      while (count < rest.size() && come_together(rest.front(), rest[count])) ++count;
      admit(rest.first(count), admitted);
      rest = rest.subspan(count);
      submitted_ += count;
      last_activity_ = at;
    }
    return admitted;
  }

  /// All or none.
  void admit(std::span<const RecordedJob> jobs, std::vector<Submission>& admitted) {
    const auto& first = jobs.front();
    const auto request = std::make_shared<Request>(workload_.requests[first.request]);
    auto& limit = request->spec.policies.time_limit;
    limit = first.time_limit;
    if (const auto refusal = vet(*request, jobs.size(), first.submitted)) {
      return leave_out(schedule_.refused, first.ref, refusal->message, jobs.size());
    }
    // A recorded run may overstay its own limit a little, but a new limit would have ended it.
    const auto longest = limit && !first.time_limit ? *limit : Duration::max();
    for (const auto& job : jobs) {
      admitted.push_back({job.id, job.ref, request, std::min(job.run_time, longest),
                          job.ref.index && &job == &first ? jobs.size() : 0});
    }
  }

  /// As the gateway does.
  std::optional<Refusal> vet(Request& request, uint64_t units, Instant at) {
    const auto settled = settle_terms(request.spec, request.owner, config_, at);
    if (const auto* refusal = std::get_if<Refusal>(&settled)) return *refusal;
    return driver_.refusal_of(request, units);
  }

  const Workload& workload_;
  const ClusterConfig& config_;
  Schedule schedule_;
  size_t submitted_ = 0;
  Instant last_activity_;
  Driver driver_;
};

}  // namespace

Schedule replay(const Workload& workload, const Policy& policy,
                const std::function<void(size_t, Instant)>& progress) {
  return Replay{workload, policy}.run(progress);
}

}  // namespace troupe::replay
