#pragma once

// What goes into the store and what comes out.

#include "protocol/records/event.hpp"

namespace troupe {

/// The document that holds the configuration in force, encoded.
inline constexpr std::string_view config_document = "config";

/// A job's new record, and the events that led there from the previous version.
struct JobWrite {
  Job job;
  std::vector<JobEvent> events;
  TROUPE_RECORD(JobWrite, job, events)
};

/// Written whole or not at all.
struct Change {
  /// The writer's own job, then any elements that it brings into being.
  std::vector<JobWrite> jobs;
  /// With a submission: its payload and its key.
  std::shared_ptr<const Payload> payload;
  std::string key;
  TROUPE_RECORD(Change, jobs, payload, key)
};

// `written`: on disk, now or by an earlier try. `duplicate`: this user and key already have a job.
// `conflict`: the stored version is neither the previous one nor this very record.
// `stale_offer`: the scheduler that offered the nodes is gone. `failed`: certainly not written.
TROUPE_ENUM(WriteStatus, written, duplicate, conflict, stale_offer, failed)

struct WriteResult {
  WriteStatus status = WriteStatus::written;
  JobId existing = 0;  ///< For `duplicate`.
  std::string cause;   ///< For `failed`.
  TROUPE_RECORD(WriteResult, status, existing, cause)
};

/// The elements of an array that have records of their own.
struct ElementCensus {
  RangeSet unfinished;
  RangeSet succeeded;
  RangeSet unsuccessful;
  ArrayTally tally;
  std::optional<Job> first_unsuccessful;  ///< The one with the lowest index.
  TROUPE_RECORD(ElementCensus, unfinished, succeeded, unsuccessful, tally, first_unsuccessful)
};

}  // namespace troupe
