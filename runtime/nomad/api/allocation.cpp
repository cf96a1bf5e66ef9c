#include "runtime/nomad/api/allocation.hpp"

#include <set>

#include "config/nomad/ids.hpp"

namespace troupe::nomad {
namespace {

using namespace std::chrono_literals;
using Owner = std::shared_ptr<const Registered>;

void add_attempts(std::vector<Allocation>& all, const Owner& owner, Job job) {
  if (!owner) return;
  const auto& parts = owner->record.parts;
  const auto part = std::ranges::find(parts, job.payload_id(), &Part::job);
  if (part == parts.end()) return;
  const auto shared = std::make_shared<const Job>(std::move(job));
  for (const auto& attempt : shared->attempts)
    all.push_back({owner, *part, shared, attempt.number});
}

/// The allocations among any jobs' attempts.
std::vector<Allocation> allocations_among(const Gateway& gateway, std::vector<api::JobView> views) {
  std::vector<Allocation> all;
  std::map<std::string, Owner> owners{{"", nullptr}};
  for (auto& view : views) {
    const auto [entry, is_new] = owners.try_emplace(view.job.spec.label(config::nomad::job_label));
    auto found = is_new ? find_registered(gateway, entry->first) : std::nullopt;
    if (found) entry->second = std::make_shared<const Registered>(std::move(*found));
    add_attempts(all, entry->second, std::move(view.job));
  }
  return all;
}

std::vector<Allocation> candidates_for(const Gateway& gateway, JobId first) {
  // Enough for four billion jobs.
  constexpr JobId periods = 16;
  api::ListJobs filter;
  for (JobId i = 0; i < periods; ++i)
    filter.ids.push_back(first + i * config::nomad::allocation_period);
  return allocations_among(gateway, gateway.jobs(std::move(filter)));
}

}  // namespace

std::string Allocation::id(const std::string& cluster) const {
  return config::nomad::allocation_id({job->id, number}, cluster);
}

const config::nomad::GroupOutline* Allocation::group() const {
  const auto& groups = owner->record.groups;
  const auto found = std::ranges::find(groups, part.group, &config::nomad::GroupOutline::name);
  return found == groups.end() ? nullptr : &*found;
}

std::string_view client_status(const Job& job, const Attempt& attempt) {
  if (!attempt.outcome) return attempt.steps.empty() ? "pending" : "running";
  const auto state = attempt.outcome->state;
  const bool was_stopped_by_user = state == JobState::cancelled &&
                                   &attempt == &job.attempts.back() && job.outcome &&
                                   job.outcome->cancelled_by;
  if (state == JobState::succeeded || was_stopped_by_user) return "complete";
  return state == JobState::lost ? "lost" : "failed";
}

std::vector<Allocation> allocations_of(const Gateway& gateway, Registered job) {
  const auto owner = std::make_shared<const Registered>(std::move(job));
  std::vector<Allocation> all;
  for (const auto& [id, view] : owner->jobs) {
    add_attempts(all, owner, view.job);
    if (!view.job.array) continue;
    for (auto& element : gateway.jobs({.ended_too = true, .elements_of = id})) {
      add_attempts(all, owner, std::move(element.job));
    }
  }
  return all;
}

std::vector<Allocation> allocations_on(const Gateway& gateway, const std::string& node) {
  // Those that have just ended are what a drain's monitor reports.
  constexpr auto recently = std::chrono::minutes{10};
  auto views = gateway.jobs({.node = node});
  std::set<JobId> live;
  for (const auto& view : views) live.insert(view.job.id);
  each_registered(gateway, "", "", [&](std::vector<Registered>& page) {
    std::erase_if(page,
                  [](const Registered& job) { return job.version().at < wall_clock() - 24h; });
    add_jobs(gateway, page);
    for (const auto& job : page) {
      for (const auto& [id, view] : job.jobs) {
        if (view.job.outcome && view.job.since < wall_clock() - recently) continue;
        auto members = view.job.array ? gateway.jobs({.ended_too = true, .elements_of = id})
                                      : std::vector{view};
        for (auto& member : members) {
          if (!live.contains(member.job.id)) views.push_back(std::move(member));
        }
      }
    }
    return true;
  });
  auto all = allocations_among(gateway, std::move(views));
  std::erase_if(all,
                [&](const Allocation& it) { return it.attempt().shares.front().node != node; });
  return all;
}

std::vector<Allocation> allocations_by_prefix(Visit& visit, const std::string& prefix) {
  std::vector<Allocation> all;
  const auto keep = [&](std::vector<Allocation> found) {
    for (auto& allocation : found) {
      const bool is_wanted = allocation.id(visit.cluster()).starts_with(prefix) &&
                             allocation.owner->registration.name.starts_with(visit.space_prefix());
      if (is_wanted) all.push_back(std::move(allocation));
    }
  };
  if (const auto first = config::nomad::first_job_for(prefix)) {
    keep(candidates_for(visit.gateway, *first));
    return all;
  }
  each_registered(visit.gateway, visit.space_prefix(), "", [&](std::vector<Registered>& page) {
    std::erase_if(page, std::mem_fn(&Registered::is_purged));
    add_jobs(visit.gateway, page);
    for (auto& job : page) keep(allocations_of(visit.gateway, std::move(job)));
    return true;
  });
  return all;
}

Allocation allocation_in_path(Visit& visit) {
  if (const auto first = config::nomad::first_job_for(visit.id())) {
    for (auto& allocation : candidates_for(visit.gateway, *first)) {
      if (allocation.id(visit.cluster()) == visit.id()) return std::move(allocation);
    }
  }
  throw Failure{404, "alloc not found"};
}

}  // namespace troupe::nomad
