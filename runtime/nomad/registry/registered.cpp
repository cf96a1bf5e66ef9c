#include "runtime/nomad/registry/registered.hpp"

#include "protocol/records/codec.hpp"

namespace troupe::nomad {
namespace {

/// Any user can register anything, so what is no Nomad job is passed over.
std::vector<Registered> nomad_jobs_in(api::RegistrationPage& page) {
  std::vector<Registered> jobs;
  for (auto& registration : page.registrations) {
    try {
      auto record = decode<JobRecord>(registration.state);
      if (!record.versions.empty()) jobs.push_back({std::move(registration), std::move(record)});
    } catch (const DecodeError&) {
      continue;
    }
  }
  return jobs;
}

std::optional<Registered> first_of(api::RegistrationPage page) {
  auto jobs = nomad_jobs_in(page);
  return jobs.empty() ? std::nullopt : std::optional{std::move(jobs.front())};
}

}  // namespace

const api::JobView* Registered::job_of(const Part& part) const {
  const auto found = jobs.find(part.job);
  return found == jobs.end() ? nullptr : &found->second;
}

std::optional<Registered> find_registered(const Gateway& gateway, const std::string& name) {
  auto found = first_of(gateway.call(api::ListRegistrations{.prefix = name, .limit = 1}));
  if (found && found->registration.name != name) found.reset();
  return found;
}

std::optional<Registered> find_registered(const Gateway& gateway, uint64_t number) {
  return first_of(gateway.call(api::ListRegistrations{.number = number}));
}

void each_registered(const Gateway& gateway, const std::string& prefix, const std::string& after,
                     const std::function<bool(std::vector<Registered>&)>& take) {
  constexpr uint32_t page_size = 200;
  for (std::optional next = after; next;) {
    auto page = gateway.call(api::ListRegistrations{prefix, *next, page_size});
    auto jobs = nomad_jobs_in(page);
    next = take(jobs) ? page.next : std::nullopt;
  }
}

void add_jobs(const Gateway& gateway, std::span<Registered> all) {
  api::ListJobs filter;
  std::map<std::string, Registered*> by_name;
  for (auto& job : all) {
    by_name[job.registration.name] = &job;
    job.jobs.clear();
    for (const auto& part : job.record.parts) filter.ids.push_back(part.job);
  }
  if (filter.ids.empty()) return;
  // A job must name the registration too, or stopping that could cancel anybody's work.
  for (auto& view : gateway.jobs(std::move(filter))) {
    const auto named = by_name.find(view.job.spec.label(config::nomad::job_label));
    const auto id = view.job.id;
    if (named != by_name.end()) named->second->jobs[id] = std::move(view);
  }
}

}  // namespace troupe::nomad
