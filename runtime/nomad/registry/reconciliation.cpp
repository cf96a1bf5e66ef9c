#include "runtime/nomad/registry/reconciliation.hpp"

#include <algorithm>

#include "protocol/records/attributes.hpp"
#include "protocol/records/codec.hpp"

namespace troupe::nomad {
namespace {

using config::nomad::Group;

/// Where the part's indices are to end.
uint32_t wanted_end(const Part& part, bool is_unfinished, const std::vector<Group>& groups) {
  const auto group =
      std::ranges::find_if(groups, [&](const Group& it) { return it.outline.name == part.group; });
  if (!is_unfinished || group == groups.end() || fingerprint_of(*group) != part.fingerprint) {
    return part.first;
  }
  return std::clamp(group->outline.count, part.first, part.end);
}

}  // namespace

uint64_t fingerprint_of(const Group& group) {
  auto allocation = group.allocation;
  allocation.spec.policies.priority = 0;
  for (auto& spread : allocation.spec.demand.spreads) spread.jobs = 0;
  return fingerprint(encode(allocation));
}

Reconciliation reconcile(const Registered* present, const config::nomad::Definition& definition) {
  static const std::vector<Group> none;
  const auto& groups = definition.parameters ? none : definition.groups;
  Reconciliation steps;
  if (present != nullptr) {
    steps.parts = present->record.parts;
    steps.is_new_version = present->version().is_stopped ||
                           present->record.fingerprint != fingerprint(definition.source);
  }
  for (auto& part : steps.parts) {
    const auto* view = present->job_of(part);
    const bool is_unfinished = view != nullptr && !view->job.outcome;
    const auto before = part.end = std::max(part.first, part.end);
    if (steps.is_new_version) part.end = wanted_end(part, is_unfinished, groups);
    if (part.is_wanted()) steps.changes[part.group].kept += part.end - part.first;
    if (!is_unfinished) continue;
    if (before > part.end) steps.changes[part.group].stopped += before - part.end;
    // Also one that an earlier try has failed to cancel.
    if (!part.is_wanted()) steps.cancels.push_back({part.job});
    for (auto index = part.end; part.is_wanted() && index < before; ++index) {
      steps.cancels.push_back({part.job, index});
    }
  }
  for (const auto& group : groups) {
    auto& change = steps.changes[group.outline.name];
    uint32_t covered = 0;
    for (const auto& part : steps.parts) {
      if (part.is_wanted() && part.group == group.outline.name)
        covered = std::max(covered, part.end);
    }
    if (!steps.is_new_version || covered >= group.outline.count) continue;
    steps.starts.push_back({&group, covered});
    change.replaced = std::min(change.stopped, group.outline.count - covered);
    change.stopped -= change.replaced;
    change.placed = group.outline.count - covered - change.replaced;
  }
  return steps;
}

}  // namespace troupe::nomad
