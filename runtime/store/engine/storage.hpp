#pragma once

// The store's domain operations, whatever engine is behind them. All calls block.

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>

#include "protocol/records/api.hpp"
#include "protocol/records/site_programs.hpp"
#include "protocol/records/stored.hpp"

namespace troupe {

/// The message names the store, the cause and the remedy.
struct StoreError : std::runtime_error {
  using std::runtime_error::runtime_error;

  bool is_away = false;  ///< Its server cannot be used for now, so the same call may work later.

  Refusal refusal() const {
    return {is_away ? RefusalKind::unavailable : RefusalKind::storage, what()};
  }
};

struct EndPage {
  std::vector<std::pair<uint64_t, HookedAttempt>> ends;  ///< With their events' sequence numbers.
  uint64_t read_to = 0;                                  ///< Where the next page starts.
};

using TakeJob = std::function<void(api::JobView&)>;

/// One connection's reads, for one thread at a time. Each throws StoreError if it cannot read.
class StorageReader {
 public:
  virtual ~StorageReader() = default;

  /// An element without a record of its own is made from its array's. An element may also be
  /// named by its own id alone.
  virtual std::optional<Job> find(const JobRef& job) = 0;
  /// The job with its tally, both of one moment. `wait` and `tasks` are left empty.
  virtual std::optional<api::JobView> view(const JobRef& job) = 0;
  virtual std::optional<JobId> submitted_with(uint32_t uid, std::string_view key) = 0;
  /// A page is cut short to stay well within a frame, or after a long search, so even an empty one
  /// may have a `next`. A filter that names a final state implies `ended_too`.
  virtual api::JobPage list(const api::ListJobs& filter) = 0;
  /// The same page, a job at a time. Gives its `next`.
  virtual std::optional<JobId> scan(const api::ListJobs& filter, const TakeJob& take) = 0;
  virtual api::EventPage events(JobId job, uint64_t after) = 0;
  /// Null for an unknown job. See `Job::payload_id`.
  virtual std::shared_ptr<const Payload> payload(JobId job) = 0;

  /// Records that are not final, elements included, by ascending id.
  virtual std::vector<Job> unfinished(JobId after, size_t limit) = 0;
  virtual ElementCensus census(JobId array) = 0;
  /// The latest unfinished job before `before` with this owner and name. Elements do not count.
  virtual std::optional<JobId> namesake(uint32_t uid, std::string_view name, JobId before) = 0;
  /// Above every id ever written or set aside for an array's elements.
  virtual JobId next_job_id() = 0;
  virtual std::vector<NodeRecord> nodes() = 0;
  /// The attempts that ended after an event, in order. Fewer than `limit` means all there are.
  virtual EndPage attempt_ends(uint64_t after, size_t limit) = 0;
  /// The events of all jobs and nodes after one, in order. A page may be cut short.
  virtual FeedPage feed(uint64_t after, size_t limit) = 0;
  virtual uint64_t last_sequence() = 0;
  /// Small records of the whole cluster, by name.
  virtual std::map<std::string, std::string> documents(std::string_view prefix) = 0;
};

/// The one connection that writes.
class Storage : public StorageReader {
 public:
  /// One transaction and one sync for all of `changes`, with a result for each. A change that is
  /// refused leaves the others whole. Throws StoreError only if the outcome is unknown.
  virtual std::vector<WriteResult> write(std::span<const Change* const> changes) = 0;
  /// All or none, with one sync. Of two records of a node, the later one stays.
  virtual WriteResult write_nodes(std::span<const NodeRecord> nodes,
                                  std::span<const NodeEvent> events) = 0;
  /// Without `bytes`, removes it.
  virtual WriteResult write_document(std::string_view name,
                                     std::optional<std::string_view> bytes) = 0;
  /// One short step in removing the history from before that time. False once a pass is over.
  /// Throws StoreError, after which the next pass begins.
  virtual bool purge(Instant before, Instant now) = 0;
  /// Advances the epoch. If the disk is full it stays, so that the daemon can still serve reads.
  virtual ClusterIdentity begin_epoch() = 0;
};

}  // namespace troupe
