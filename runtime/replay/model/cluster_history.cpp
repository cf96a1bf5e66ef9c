#include "runtime/replay/model/cluster_history.hpp"

#include <algorithm>
#include <unordered_map>

#include "actors/node/declared.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/text.hpp"

namespace troupe::replay {
namespace {

/// Whether it lifts something other than the scheduler that kept a job from starting.
bool frees_to_start(const event::Any& what) {
  if (const auto* requeued = std::get_if<event::Requeued>(&what)) {
    return requeued->cause != event::RequeueCause::preemption;
  }
  return std::holds_alternative<event::Released>(what) ||
         std::holds_alternative<event::DependenciesMet>(what) ||
         std::holds_alternative<event::BeginReached>(what);
}

/// When an array let its elements go.
class ArrayReleases {
 public:
  void note(const JobEvent& event) {
    if (frees_to_start(event.what)) of_all_.push_back(event.at);
    if (const auto* unblocked = std::get_if<event::ElementsUnblocked>(&event.what)) {
      for (const auto& run : unblocked->elements.runs) of_some_[run.end] = {run.begin, event.at};
    }
  }

  Instant last_for(JobId element, Instant until) const {
    Instant last;
    for (const auto at : of_all_) last = at <= until ? std::max(last, at) : last;
    const auto run = of_some_.upper_bound(element);
    const bool was_blocked = run != of_some_.end() && run->second.first <= element;
    return was_blocked ? std::max(last, run->second.second) : last;
  }

 private:
  std::vector<Instant> of_all_;
  std::map<JobId, std::pair<JobId, Instant>> of_some_;  ///< By a run's end: its begin, and when.
};

/// A node as it was before `config` kept some of its memory back.
NodeRecord as_measured(NodeRecord record, const ClusterConfig& config) {
  if (const auto* group = group_of(record.facts.name, config)) {
    record.facts.capacity.memory_bytes += group->reserved_memory_bytes;
  }
  return record;
}

class HistoryReader {
 public:
  HistoryReader(client::Client& client, const std::function<void(size_t)>& progress)
      : client_{client}, progress_{progress} {}

  ClusterHistory read(Instant since) && {
    history_.config = client_.call(api::Ping{}).config;
    workload_.name = "this cluster's history";
    history_.actual.policy = "actual";
    for (const auto& node : client_.call(api::ListNodes{}).nodes) {
      workload_.nodes.push_back(as_measured(node.record, history_.config));
      history_.actual.millicpus += node.record.facts.capacity.millicpus;
    }
    each_job({.ended_too = true}, [&](const Job& job) {
      if (job.submitted_at < since) return;
      job.array ? add_elements(job) : add(job, job.submitted_at, std::nullopt);
    });
    std::ranges::stable_sort(workload_.jobs, {}, &RecordedJob::submitted);
    return std::move(history_);
  }

 private:
  void each_job(const api::ListJobs& filter, const std::function<void(const Job&)>& take) {
    client_.each_page(filter, [&](const api::JobPage& page) {
      for (const auto& view : page.jobs) take(view.job);
      progress_(workload_.jobs.size());
    });
  }

  void each_event(const Job& job, const std::function<void(const JobEvent&)>& take) {
    client_.each_page(api::ListEvents{job.ref()}, [&](const api::EventPage& page) {
      for (const auto& event : page.events) take(event);
    });
  }

  void skip(const char* cause, uint64_t count = 1) {
    if (count > 0) workload_.skipped[cause] += count;
  }

  void add_elements(const Job& array) {
    skip("not yet ended", array.array->unstarted.size());
    skip("never run", array.array->withdrawn.size());
    ArrayReleases releases;
    each_event(array, [&](const JobEvent& event) { releases.note(event); });
    each_job({.ended_too = true, .elements_of = array.id}, [&](const Job& element) {
      auto eligible = array.submitted_at;
      if (!element.attempts.empty()) {
        const auto placed = element.attempts.front().began(Stage::dispatch).value_or(eligible);
        eligible = std::max(eligible, releases.last_for(element.id, placed));
      }
      add(element, eligible, array.spec.array->max_running);
    });
  }

  void add(const Job& job, Instant eligible, std::optional<uint32_t> max_running) {
    if (!is_final(job.state)) return skip("not yet ended");
    if (job.attempts.empty() || !job.attempts.back().began(Stage::running)) {
      return skip("never run");
    }
    if (workload_.jobs.size() == most_jobs) {
      throw std::runtime_error{"a replay takes at most " + counted(most_jobs, "job") +
                               "; choose the recent ones with --since"};
    }
    const auto& attempt = job.attempts.back();
    const auto start = attempt.began(Stage::dispatch).value_or(eligible);
    // The clock may have been stepped back.
    const auto end = std::max(attempt.ended_at.value_or(start), start + Duration{1});
    each_event(job, [&](const JobEvent& event) {
      if (event.at <= start && frees_to_start(event.what)) eligible = std::max(eligible, event.at);
    });
    eligible = std::min(eligible, start);

    workload_.jobs.push_back({job.id, job.ref(), request_for(job, max_running), eligible,
                              end - start, job.spec.policies.time_limit});
    history_.actual.runs.push_back({job.id, eligible, eligible, start, end,
                                    millicpus_of(job.spec.demand), millicpus_of(attempt.shares)});
  }

  size_t request_for(const Job& job, std::optional<uint32_t> max_running) {
    const auto& asked = job.spec.policies;
    const Policies policies{.partition = asked.partition,
                            .account = asked.account,
                            .qos = asked.qos,
                            .priority = asked.priority,
                            .requeue = asked.requeue,
                            .reservation = asked.reservation};
    Request request{job.owner, {.demand = job.spec.demand, .policies = policies}, max_running};
    const auto [entry, is_new] = requests_.try_emplace(encode(request), workload_.requests.size());
    if (is_new) workload_.requests.push_back(std::move(request));
    return entry->second;
  }

  client::Client& client_;
  const std::function<void(size_t)>& progress_;
  ClusterHistory history_;
  Workload& workload_ = history_.workload;
  std::unordered_map<std::string, size_t> requests_;  ///< By their encoding.
};

}  // namespace

ClusterHistory read_history(client::Client& client, Instant since,
                            const std::function<void(size_t)>& progress) {
  return HistoryReader{client, progress}.read(since);
}

}  // namespace troupe::replay
