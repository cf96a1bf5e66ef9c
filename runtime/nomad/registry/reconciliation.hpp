#pragma once

#include "runtime/nomad/registry/registered.hpp"

namespace troupe::nomad {

/// What running a definition would do to one group's allocations.
struct GroupChange {
  uint32_t placed = 0;
  uint32_t replaced = 0;
  uint32_t kept = 0;
  uint32_t stopped = 0;
};

/// How to get from the job that is registered to a definition. An unchanged job is left alone. Of a
/// changed one, the allocations stay that are unfinished and would run the same.
struct Reconciliation {
  struct Start {
    const config::nomad::Group* group = nullptr;
    uint32_t first = 0;
  };

  bool is_new_version = true;
  std::vector<Part> parts;  ///< Those that exist, as far as they are still wanted.
  std::vector<Start> starts;
  std::vector<JobRef> cancels;
  std::map<std::string, GroupChange> changes;
};

/// `present` has its jobs, or is null.
Reconciliation reconcile(const Registered* present, const config::nomad::Definition& definition);

/// Of all that makes one allocation differ from another.
uint64_t fingerprint_of(const config::nomad::Group& group);

}  // namespace troupe::nomad
