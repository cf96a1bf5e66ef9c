// An evaluation tells how far a run has been placed by now. Each has two ids: its own, and that of
// the blocked evaluation which stands for what still waits.

#include <utility>

#include "config/nomad/ids.hpp"
#include "protocol/records/text.hpp"
#include "runtime/nomad/api/routes.hpp"

namespace troupe::nomad::routes {
namespace {

using namespace std::chrono_literals;

/// The allocations of a job that have yet to be placed for the first time.
struct Backlog {
  std::vector<std::pair<const api::JobView*, uint64_t>> unplaced;
  bool is_undecided = false;  ///< The scheduler has not yet said that they must wait.
};

Backlog backlog_of(const Registered& job) {
  Backlog backlog;
  for (const auto& [id, view] : job.jobs) {
    const auto& part = view.job;
    const uint64_t count = part.array ? part.array->unstarted.size() : part.attempts.empty();
    if (part.outcome || part.stop || count == 0) continue;
    backlog.unplaced.emplace_back(&view, count);
    backlog.is_undecided = backlog.is_undecided || (part.is_queued() && !view.wait.priority);
  }
  return backlog;
}

/// Nomad's CLI asks only once a second, so the first answer had better be the last.
void await_placement(Visit& visit, Registered& job) {
  const auto versions = [&] {
    uint64_t sum = 0;
    for (const auto& entry : job.jobs) sum += entry.second.job.version;
    return sum;
  };
  std::optional<uint64_t> before;
  for (unsigned tries = 0; tries < 8; ++tries) {
    const auto backlog = backlog_of(job);
    if (backlog.unplaced.empty()) return;
    // An array may be told to wait while its record does not yet show the elements that were
    // placed.
    if (std::exchange(before, versions()) == versions() && !backlog.is_undecided) return;
    visit.exchange.pause(backoff(backlog.is_undecided ? 5ms : 50ms, tries, 200ms));
    add_jobs(visit.gateway, {&job, 1});
  }
}

std::string id_for(const Registered& job, uint64_t serial, bool is_blocked,
                   const std::string& cluster) {
  return config::nomad::evaluation_id(job.registration.number, serial * 2 + (is_blocked ? 1 : 0),
                                      cluster);
}

Json evaluation_view(const Registered& job, const Evaluation& evaluation,
                     const std::string& cluster) {
  return {{"ID", id_for(job, evaluation.serial, false, cluster)},
          {"Namespace", job.space()},
          {"JobID", job.id()},
          {"JobModifyIndex", evaluation.index},
          {"Priority", job.record.priority},
          {"Type", "batch"},
          {"TriggeredBy", evaluation.is_for_stop ? "job-deregister" : "job-register"},
          {"Status", "complete"},
          {"StatusDescription", ""},
          {"FailedTGAllocs", nullptr},
          {"BlockedEval", ""},
          {"CreateIndex", evaluation.at.time_since_epoch().count()},
          {"ModifyIndex", evaluation.at.time_since_epoch().count()},
          {"CreateTime", nanoseconds(evaluation.at)},
          {"ModifyTime", nanoseconds(evaluation.at)}};
}

Json blocked_view(const Registered& job, Json first, const std::string& cluster) {
  first["PreviousEval"] = first["ID"];
  first.update({{"ID", id_for(job, job.record.evaluations.back().serial, true, cluster)},
                {"TriggeredBy", "queued-allocs"},
                {"CreateIndex", first["CreateIndex"].get<int64_t>() + 1}});
  return first;
}

/// With `wanted`, a blocked one of that id is there even once nothing waits any more.
Json evaluations_of(Visit& visit, const Registered& job, const std::string& wanted = "") {
  auto all = Json::array();
  for (const auto& it : job.record.evaluations)
    all.push_back(evaluation_view(job, it, visit.cluster()));
  if (all.empty()) return all;
  auto& latest = all.back();
  auto blocked = blocked_view(job, latest, visit.cluster());
  const auto backlog = backlog_of(job);
  if (backlog.is_undecided) {
    latest["Status"] = "pending";
  } else if (!backlog.unplaced.empty()) {
    const auto nodes = visit.gateway.call(api::ListNodes{}).nodes;
    for (const auto& [view, count] : backlog.unplaced) {
      const auto group = view->job.spec.label(config::nomad::group_label);
      auto& failure = latest["FailedTGAllocs"][group] =
          placement_failure(view->job.spec, count, nodes);
      const auto reason = view->wait.reason;
      if (reason != WaitReason::resources && reason != WaitReason::no_usable_node) {
        failure["QuotaExhausted"] = {printable(view->wait.detail)};
      }
      blocked["StatusDescription"] = printable(view->wait.detail);
    }
    latest["BlockedEval"] = blocked["ID"];
    blocked["Status"] = "blocked";
  }
  const bool is_wanted = !wanted.empty() && blocked["ID"].get<std::string>().starts_with(wanted);
  if (blocked["Status"] == "blocked" || is_wanted) all.push_back(std::move(blocked));
  return all;
}

/// The jobs that could have an evaluation whose id starts with these eight digits or more.
std::vector<Registered> candidates_for(const Visit& visit, uint64_t first) {
  constexpr uint64_t periods = 4;
  std::vector<Registered> jobs;
  for (uint64_t i = 0; i < periods; ++i) {
    auto job = find_registered(visit.gateway, first + i * config::nomad::evaluation_period);
    if (job) jobs.push_back(std::move(*job));
  }
  add_jobs(visit.gateway, jobs);
  return jobs;
}

std::pair<Registered, Json> evaluation_in_path(Visit& visit, bool awaits_placement) {
  const auto first = config::nomad::first_registration_for(visit.id());
  for (auto& job : first ? candidates_for(visit, *first) : std::vector<Registered>{}) {
    if (awaits_placement) await_placement(visit, job);
    for (auto& evaluation : evaluations_of(visit, job, visit.id())) {
      if (evaluation["ID"] == visit.id()) return {std::move(job), std::move(evaluation)};
    }
  }
  throw Failure{404, "eval not found"};
}

}  // namespace

std::string latest_evaluation_id(const Registered& job, const std::string& cluster) {
  if (job.record.is_parameterized || job.record.evaluations.empty()) return "";
  return id_for(job, job.record.evaluations.back().serial, false, cluster);
}

Json evaluations_by_prefix(Visit& visit, const std::string& prefix) {
  auto found = Json::array();
  const auto first = config::nomad::first_registration_for(prefix);
  const auto keep = [&](const std::vector<Registered>& jobs) {
    for (const auto& job : jobs) {
      if (!job.registration.name.starts_with(visit.space_prefix())) continue;
      for (auto& evaluation : evaluations_of(visit, job, first ? prefix : "")) {
        if (evaluation["ID"].get<std::string>().starts_with(prefix))
          found.push_back(std::move(evaluation));
      }
    }
    return true;
  };
  if (first) return keep(candidates_for(visit, *first)), found;
  each_registered(visit.gateway, visit.space_prefix(), "", [&](std::vector<Registered>& page) {
    add_jobs(visit.gateway, page);
    return keep(page);
  });
  return found;
}

void evaluations(Visit& visit) {
  visit.read_list([&] {
    auto all = evaluations_by_prefix(visit, visit.parameter("prefix"));
    for (const auto& [name, field] : {std::pair{"job", "JobID"}, {"status", "Status"}}) {
      const auto differs = [wanted = visit.parameter(name), key = field](const Json& evaluation) {
        return !wanted.empty() && evaluation.at(key) != wanted;
      };
      std::erase_if(all.get_ref<Json::array_t&>(), differs);
    }
    return all;
  });
}

void job_evaluations(Visit& visit) {
  visit.read_list([&] {
    const auto job = visit.job_if_any();
    return job ? evaluations_of(visit, *job) : Json::array();
  });
}

void evaluation(Visit& visit) {
  visit.read([&] { return evaluation_in_path(visit, true).second; });
}

void evaluation_allocations(Visit& visit) {
  visit.read_list([&] {
    auto stubs = Json::array();
    for (const auto& allocation :
         allocations_of(visit.gateway, evaluation_in_path(visit, false).first)) {
      auto stub = allocation_stub(allocation, visit.cluster());
      if (stub["EvalID"] == visit.id()) stubs.push_back(std::move(stub));
    }
    return stubs;
  });
}

}  // namespace troupe::nomad::routes
