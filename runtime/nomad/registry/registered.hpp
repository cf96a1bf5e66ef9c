#pragma once

#include "runtime/nomad/registry/gateway.hpp"
#include "runtime/nomad/registry/record.hpp"

namespace troupe::nomad {

/// A Nomad job. Its registration is named like "default/example".
struct Registered {
  Registration registration;
  JobRecord record;  ///< It has a version.
  /// Its parts' jobs, once `add_jobs` has read them.
  std::map<JobId, api::JobView> jobs;

  std::string space() const { return registration.name.substr(0, registration.name.find('/')); }
  std::string id() const { return registration.name.substr(registration.name.find('/') + 1); }
  const Version& version() const { return record.versions.back(); }
  bool is_purged() const { return registration.is_retired; }
  /// Null if it is not known.
  const api::JobView* job_of(const Part& part) const;
};

/// These give purged jobs too.
std::optional<Registered> find_registered(const Gateway& gateway, const std::string& name);
std::optional<Registered> find_registered(const Gateway& gateway, uint64_t number);
/// Calls `take` with each page of those whose names start so, while it returns true.
void each_registered(const Gateway& gateway, const std::string& prefix, const std::string& after,
                     const std::function<bool(std::vector<Registered>&)>& take);

void add_jobs(const Gateway& gateway, std::span<Registered> all);

}  // namespace troupe::nomad
