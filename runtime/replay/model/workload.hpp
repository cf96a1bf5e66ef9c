#pragma once

// What a replay is given.

#include "protocol/records/job.hpp"
#include "protocol/records/node.hpp"

namespace troupe::replay {

inline constexpr size_t most_jobs = 20'000'000;
/// The virtual clock counts nanoseconds since 1970 in 63 bits, which last until 2262.
inline constexpr Instant end_of_time{std::chrono::sys_days{std::chrono::year{2250} / 1 / 1}};

/// Who asks for what. Many jobs share one.
struct Request {
  User owner;
  JobSpec spec;
  std::optional<uint32_t> max_running;  ///< Of the array whose elements ask it.
  TROUPE_RECORD(Request, owner, spec, max_running)
};

struct RecordedJob {
  JobId id = 0;        ///< Unique. Of two jobs with the same priority, the lower goes first.
  JobRef ref;          ///< As its source names it.
  size_t request = 0;  ///< Its place in `Workload::requests`.
  Instant submitted;
  Duration run_time{};
  std::optional<Duration> time_limit;
};

struct Workload {
  std::string name;
  std::vector<std::string> credits;  ///< Whom its source asks to have named.
  std::vector<NodeRecord> nodes;
  std::vector<Request> requests;  ///< Without time limits.
  std::vector<RecordedJob> jobs;  ///< In order of submission.
  /// How many jobs of the source are not among them, by a cause like "never ran".
  std::map<std::string, uint64_t, std::less<>> skipped;

  uint64_t skipped_count() const;
  /// Like "3 jobs (2 never ran; 1 had not ended)".
  std::string skipped_text() const;
};

int64_t millicpus_of(const Demand& demand);
int64_t millicpus_of(const std::vector<Share>& shares);

}  // namespace troupe::replay
