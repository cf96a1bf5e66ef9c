#pragma once

// What one job may know of another.

#include "protocol/records/job.hpp"

namespace troupe {

/// How far a job has come. Each replaces the last.
struct JobNews {
  JobId job = 0;
  JobRef ref;
  uint64_t version = 0;
  std::optional<Instant> started_at;  ///< Of an array: once no element is left to start.
  std::optional<JobState> ended;
  /// Elements have just been withdrawn. They have no actors to say so themselves.
  bool withdrew = false;
  TROUPE_RECORD(JobNews, job, ref, version, started_at, ended, withdrew)
};

JobNews news_of(const Job& job);

/// The ends of an array's elements, by their ids.
struct ElementEnds {
  ArraySpec indices;
  RangeSet succeeded;
  RangeSet unsuccessful;
  TROUPE_RECORD(ElementEnds, indices, succeeded, unsuccessful)
};

/// What the store knows of the job that a dependency names.
struct DependencyFact {
  /// Empty if there is no such job, or for `singleton` no unfinished namesake.
  std::optional<JobNews> news;
  std::optional<ElementEnds> elements;  ///< For `aftercorr` on an array.
  TROUPE_RECORD(DependencyFact, news, elements)
};

}  // namespace troupe
