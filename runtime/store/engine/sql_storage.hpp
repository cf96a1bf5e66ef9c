#pragma once

// The store's operations on any SQL engine. An engine adds how it opens and how it commits.

#include <functional>

#include "runtime/store/engine/database.hpp"
#include "runtime/store/engine/payloads.hpp"
#include "runtime/store/engine/purge.hpp"

namespace troupe::sql {

ClusterIdentity identity_of(Database& database);

/// The reads, for both kinds of connection.
template <class Interface>
class Reader : public Interface {
 public:
  explicit Reader(std::unique_ptr<Database> database) : database_{std::move(database)} {}

  std::optional<Job> find(const JobRef& job) override;
  std::optional<api::JobView> view(const JobRef& job) override;
  api::JobPage list(const api::ListJobs& filter) override;
  std::optional<JobId> scan(const api::ListJobs& filter, const TakeJob& take) override;
  ElementCensus census(JobId array) override;
  api::EventPage events(JobId job, uint64_t after) override;
  std::shared_ptr<const Payload> payload(JobId job) override;
  std::vector<Job> unfinished(JobId after, size_t limit) override;
  std::optional<JobId> submitted_with(uint32_t uid, std::string_view key) override;
  std::optional<JobId> namesake(uint32_t uid, std::string_view name, JobId before) override;
  JobId next_job_id() override;
  std::vector<NodeRecord> nodes() override;
  EndPage attempt_ends(uint64_t after, size_t limit) override;
  FeedPage feed(uint64_t after, size_t limit) override;
  uint64_t last_sequence() override;
  std::map<std::string, std::string> documents(std::string_view prefix) override;

 protected:
  Database& database() { return *database_; }

 private:
  std::unique_ptr<Database> database_;
  PayloadReader payloads_;
};

extern template class Reader<StorageReader>;
extern template class Reader<Storage>;

class Writer : public Reader<Storage> {
 public:
  using Reader::Reader;

  std::vector<WriteResult> write(std::span<const Change* const> changes) override;
  WriteResult write_nodes(std::span<const NodeRecord> nodes,
                          std::span<const NodeEvent> events) override;
  WriteResult write_document(std::string_view name, std::optional<std::string_view> bytes) override;
  bool purge(Instant before, Instant now) override;

 protected:
  /// A transaction's statements. `has_room` is false while the store lives off its reserve.
  using Work = std::function<void(bool has_room)>;

  /// Returns what certainly kept the work from being written, if anything did. Throws if the
  /// outcome is unknown.
  std::optional<Error> commit(const Work& work);
  /// One transaction. Returns its failure, which may be in doubt.
  std::optional<Error> try_commit(const Work& work, bool has_room);

 private:
  /// The engine's way to `try_commit`.
  virtual std::optional<Error> carry_out(const Work& work) = 0;

  std::unique_ptr<Purge> pass_;
};

}  // namespace troupe::sql
