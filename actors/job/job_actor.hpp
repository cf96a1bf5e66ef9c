#pragma once

#include "actors/core/supervisor.hpp"
#include "protocol/records/job.hpp"

namespace troupe {

/// How a job's actor first starts. Any restart reads the record from the store.
struct JobSeed {
  enum class Origin {
    submission,  ///< NewJob follows.
    stored,      ///< With or without the record.
    newborn,     ///< An element, with the record that its array has just written.
    revival,     ///< The job has ended, and Act follows.
  };
  Origin origin = Origin::stored;
  std::shared_ptr<Job> record;
};

ChildSpec job_actor(JobId id, JobSeed seed);

}  // namespace troupe
