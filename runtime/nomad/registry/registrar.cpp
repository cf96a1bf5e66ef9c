#include "runtime/nomad/registry/registrar.hpp"

#include <algorithm>
#include <random>

#include "protocol/records/attributes.hpp"
#include "protocol/records/codec.hpp"
#include "runtime/nomad/registry/reconciliation.hpp"

namespace troupe::nomad {
namespace {

using config::nomad::Definition;

constexpr size_t evaluations_kept = 16;
constexpr size_t former_parts_kept = 100;

template <class T>
void append_within(std::vector<T>& latest, T next, size_t most) {
  latest.push_back(std::move(next));
  if (latest.size() > most) latest.erase(latest.begin());
}

void add_evaluation(Registered& job, Instant now, bool is_for_stop) {
  auto& all = job.record.evaluations;
  append_within(
      all, {all.empty() ? 0 : all.back().serial + 1, now, job.registration.index + 1, is_for_stop},
      evaluations_kept);
}

void add_version(Registered& job, Instant now, bool is_stopped) {
  auto& all = job.record.versions;
  Version next{.at = now, .index = job.registration.index + 1, .is_stopped = is_stopped};
  if (!all.empty()) next.number = all.back().number + 1;
  if (!all.empty()) next.source = all.back().source + (is_stopped ? 0 : 1);
  append_within(all, next, limits::source_versions);
}

api::SaveRegistration saving(Registered& job, std::optional<RegisteredSource> source = {}) {
  auto& parts = job.record.parts;
  auto former = parts.size() - std::ranges::count_if(parts, &Part::is_wanted);
  std::erase_if(
      parts, [&](const Part& part) { return !part.is_wanted() && former-- > former_parts_kept; });
  job.registration.jobs.clear();
  for (const auto& part : parts) job.registration.jobs.push_back(part.job);
  job.registration.state = encode(job.record);
  return {job.registration, std::move(source)};
}

void cancel_all(const Gateway& gateway, const std::vector<JobRef>& jobs) {
  for (const auto& job : jobs) {
    gateway.call_unless({RefusalKind::wrong_state, RefusalKind::not_found},
                        api::Act{job, command::Cancel{}});
  }
}

void check_index(const Registered* present, std::optional<uint64_t> expected) {
  if (!expected || *expected == (present != nullptr ? present->version().index : 0)) return;
  // Nomad's CLI looks for these words.
  const auto lead = "Enforcing job modify index " + std::to_string(*expected) + ": job ";
  if (present == nullptr) throw http::Failure{409, lead + "does not exist"};
  if (*expected == 0) throw http::Failure{409, lead + "already exists"};
  throw http::Failure{409, lead + "exists with conflicting job modify index: " +
                               std::to_string(present->version().index)};
}

void describe(JobRecord& record, const Definition& definition, const RunOptions& options) {
  record.name = definition.name;
  record.parent = options.parent;
  record.pool = definition.pool;
  record.priority = definition.priority;
  record.datacenters = definition.datacenters;
  record.is_parameterized = definition.parameters.has_value();
  record.fingerprint = fingerprint(definition.source);
  record.dispatch_token = options.dispatch_token;
  record.groups.clear();
  for (const auto& group : definition.groups) record.groups.push_back(group.outline);
}

Part start_part(const Gateway& gateway, const Reconciliation::Start& start, const Registered& job,
                const RunOptions& options) {
  const auto& group = *start.group;
  auto submit = group.allocations(start.first);
  submit.payload.environment = options.environment_of(submit.user);
  std::random_device chance;
  submit.key = uuid_text(uint64_t{chance()} << 32 | chance(), uint64_t{chance()} << 32 | chance());
  return {.job = gateway.call(std::move(submit)).id,
          .group = group.outline.name,
          .first = start.first,
          .end = group.outline.count,
          .fingerprint = fingerprint_of(group),
          .version = job.version().number,
          .evaluation = job.record.evaluations.back().serial};
}

}  // namespace

std::vector<std::string> try_out(const Gateway& gateway, const Definition& definition) {
  std::vector<std::string> warnings;
  for (const auto& group : definition.groups) {
    auto trial = group.allocations(0);
    trial.is_trial = true;
    std::ranges::move(gateway.call(std::move(trial)).warnings, std::back_inserter(warnings));
  }
  return warnings;
}

Run run_job(const Gateway& gateway, const Definition& definition, const RunOptions& options) {
  const auto name = definition.space + '/' + definition.id;
  auto job = find_registered(gateway, name).value_or(Registered{{name}});
  if (job.is_purged()) job = {{.name = name, .index = job.registration.index}};
  const auto* present = job.record.versions.empty() ? nullptr : &job;
  check_index(present, options.expected_index);
  gateway.call(api::SaveRegistration{.registration = job.registration, .is_trial = true});
  add_jobs(gateway, {&job, 1});

  auto steps = reconcile(present, definition);
  auto warnings = definition.warnings;
  std::optional<RegisteredSource> source;
  if (steps.is_new_version) {
    std::ranges::move(try_out(gateway, definition), std::back_inserter(warnings));
    describe(job.record, definition, options);
    add_version(job, options.now, false);
    source = {job.version().source, definition.source};
  }
  if (!definition.parameters) add_evaluation(job, options.now, false);
  job.record.parts = std::move(steps.parts);
  std::vector<JobRef> started;
  try {
    for (const auto& start : steps.starts) {
      started.push_back(
          {job.record.parts.emplace_back(start_part(gateway, start, job, options)).job});
    }
    job.registration = gateway.call(saving(job, std::move(source)));
  } catch (const http::Failure&) {
    // The answer may have been lost after the save, as when the daemon restarts.
    const auto stored = find_registered(gateway, name);
    if (!stored || stored->registration.state != job.registration.state ||
        stored->registration.index != job.registration.index + 1) {
      cancel_all(gateway, started);
      throw;
    }
    job.registration = stored->registration;
  }
  cancel_all(gateway, steps.cancels);
  return {std::move(job), std::move(warnings)};
}

void stop_job(const Gateway& gateway, Registered& job, bool purges, Instant now) {
  gateway.call(api::SaveRegistration{.registration = job.registration, .is_trial = true});
  std::vector<JobRef> unfinished;
  for (auto& part : job.record.parts) {
    const auto* view = job.job_of(part);
    if (view != nullptr && !view->job.outcome) unfinished.push_back({part.job});
    part.end = part.first;
  }
  cancel_all(gateway, unfinished);
  if (!job.version().is_stopped) add_version(job, now, true);
  if (!job.record.is_parameterized) add_evaluation(job, now, true);
  job.registration.is_retired = purges;
  job.registration = gateway.call(saving(job));
}

}  // namespace troupe::nomad
