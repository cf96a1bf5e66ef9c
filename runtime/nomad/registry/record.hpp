#pragma once

// What is kept of a Nomad job, as the state of its registration. These names are a stored format.

#include "config/nomad/job/definition.hpp"

namespace troupe::nomad {

/// A Troupe job that runs some of a group's allocations: an array, unless there is only one.
struct Part {
  JobId job = 0;
  std::string group;
  uint32_t first = 0;
  uint32_t end = 0;  ///< One past the last index that is wanted; `first` once none is.
  uint64_t fingerprint = 0;
  uint64_t version = 0;
  uint64_t evaluation = 0;
  TROUPE_RECORD(Part, job, group, first, end, fingerprint, version, evaluation)

  bool is_wanted() const { return first < end; }
};

struct Version {
  uint64_t number = 0;
  uint64_t source = 0;  ///< A stop makes a version, but no source.
  Instant at;
  uint64_t index = 0;  ///< Of the registration.
  bool is_stopped = false;
  TROUPE_RECORD(Version, number, source, at, index, is_stopped)
};

/// Nomad evaluates a job each time that it is run or stopped.
struct Evaluation {
  uint64_t serial = 0;
  Instant at;
  uint64_t index = 0;
  bool is_for_stop = false;
  TROUPE_RECORD(Evaluation, serial, at, index, is_for_stop)
};

struct JobRecord {
  std::string name;
  std::string parent;
  std::string pool;
  int32_t priority = 0;
  std::vector<std::string> datacenters;
  bool is_parameterized = false;
  uint64_t fingerprint = 0;                ///< Of its source.
  std::optional<uint64_t> dispatch_token;  ///< The fingerprint of it.
  std::vector<config::nomad::GroupOutline> groups;
  // Of each of these the latest, oldest first.
  std::vector<Version> versions;
  std::vector<Evaluation> evaluations;
  std::vector<Part> parts;
  TROUPE_RECORD(JobRecord, name, parent, pool, priority, datacenters, is_parameterized, fingerprint,
                dispatch_token, groups, versions, evaluations, parts)
};

}  // namespace troupe::nomad
