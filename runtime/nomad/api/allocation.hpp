#pragma once

// An attempt of a part's job, or of one of its elements, as Nomad sees it.

#include "runtime/nomad/api/visit.hpp"

namespace troupe::nomad {

struct Allocation {
  std::shared_ptr<const Registered> owner;
  Part part;
  std::shared_ptr<const Job> job;
  uint32_t number = 0;

  const Attempt& attempt() const { return job->attempts.at(number - 1); }
  uint32_t index() const { return job->element ? job->element->index : 0; }
  std::string id(const std::string& cluster) const;
  /// Null if the job no longer has such a group.
  const config::nomad::GroupOutline* group() const;
};

/// "complete" only if it succeeded, or if its user stopped it.
std::string_view client_status(const Job& job, const Attempt& attempt);

/// `job` has its Troupe jobs.
std::vector<Allocation> allocations_of(const Gateway& gateway, Registered job);
std::vector<Allocation> allocations_on(const Gateway& gateway, const std::string& node);
/// Those of the visit's namespace whose ids start so.
std::vector<Allocation> allocations_by_prefix(Visit& visit, const std::string& prefix);
/// The one that the path names.
Allocation allocation_in_path(Visit& visit);

}  // namespace troupe::nomad
