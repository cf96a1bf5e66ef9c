#pragma once

#include "protocol/records/node.hpp"
#include "runtime/simulation/world/scene.hpp"

namespace troupe::simulation {

/// What the controller's store has synced, under the rules of the real engine.
class Disk {
 public:
  /// What befalls a write that is under way.
  struct Mishap {
    bool reaches_disk = false;
    bool kills_daemon = false;  ///< If not, the sync fails and leaves the outcome unknown.
  };

  explicit Disk(Scene& scene) : scene_{scene} {}

  WriteResult apply(const Change& change);

  /// Null unless the job has a record of its own.
  const Job* record(JobId id) const;
  /// An element without a record is made from its array's.
  std::optional<Job> find(const JobRef& ref) const;
  std::optional<JobId> holder_of_key(uint32_t uid, const std::string& key) const;
  JobId next_job_id() const;
  const std::map<JobId, Job>& jobs() const { return jobs_; }
  std::shared_ptr<const Payload> payload(JobId id) const;

  struct Entry {
    JobEvent event;
    uint32_t ends_attempt = 0;
  };
  const std::vector<Entry>& events() const { return events_; }

  std::map<std::string, NodeRecord> nodes;
  std::map<std::string, std::string> documents;
  uint64_t epoch = 0;

  // Its faults. A nearly full disk refuses only submissions.
  Duration nearly_full_until{};
  Duration full_until{};
  std::optional<Mishap> next_mishap;

 private:
  bool ids_are_free(const Change& change) const;
  void store(const JobWrite& write);

  Scene& scene_;
  std::map<JobId, Job> jobs_;
  std::map<JobId, std::shared_ptr<const Payload>> payloads_;
  std::map<std::pair<uint32_t, std::string>, JobId> keys_;
  std::vector<Entry> events_;
};

WriteResult disk_is_full();

}  // namespace troupe::simulation
