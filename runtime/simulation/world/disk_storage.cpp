#include "runtime/simulation/world/disk_storage.hpp"

#include <algorithm>
#include <utility>

#include "runtime/simulation/world/disk.hpp"

namespace troupe::simulation {

class DiskStorage final : public Storage {
 public:
  DiskStorage(Scene& scene, Disk& disk, Machine& machine, Daemon& daemon)
      : scene_{scene}, disk_{disk}, machine_{machine}, daemon_{daemon} {}

  std::vector<WriteResult> write(std::span<const Change* const> changes) override {
    std::vector<WriteResult> results(changes.size());
    const auto whole = sync([&] {
      for (size_t i = 0; i < changes.size(); ++i) results[i] = disk_.apply(*changes[i]);
    });
    if (whole.status == WriteStatus::failed) results.assign(changes.size(), whole);
    return results;
  }

  // Nothing in a simulation follows the nodes' events.
  WriteResult write_nodes(std::span<const NodeRecord> nodes, std::span<const NodeEvent>) override {
    return sync([&] {
      for (const auto& node : nodes) disk_.nodes[node.facts.name] = node;
    });
  }

  WriteResult write_document(std::string_view name,
                             std::optional<std::string_view> bytes) override {
    return sync([&] {
      disk_.documents.erase(std::string{name});
      if (bytes) disk_.documents.emplace(name, *bytes);
    });
  }

  // The checks need all of the history.
  bool purge(Instant, Instant) override { return false; }

  ClusterIdentity begin_epoch() override {
    if (scene_.now() >= disk_.full_until) ++disk_.epoch;
    epoch_ = disk_.epoch;
    return {"simulated", epoch_};
  }

  std::optional<Job> find(const JobRef& job) override { return disk_.find(job); }
  std::shared_ptr<const Payload> payload(JobId job) override { return disk_.payload(job); }
  JobId next_job_id() override { return disk_.next_job_id(); }
  uint64_t last_sequence() override { return disk_.events().size(); }

  // Simulated users know their jobs by id.
  std::optional<api::JobView> view(const JobRef&) override { throw no_listings(); }
  api::JobPage list(const api::ListJobs&) override { throw no_listings(); }
  std::optional<JobId> scan(const api::ListJobs&, const TakeJob&) override { throw no_listings(); }
  api::EventPage events(JobId, uint64_t) override { throw no_listings(); }
  FeedPage feed(uint64_t, size_t) override { throw no_listings(); }

  std::vector<Job> unfinished(JobId after, size_t limit) override {
    // Short pages let changes fall between them, as in a long queue.
    limit = std::min<size_t>(limit, scene_.dice.between(2, 30));
    std::vector<Job> page;
    for (const auto& [id, job] : disk_.jobs()) {
      if (id > after && !is_final(job.state) && page.size() < limit) page.push_back(job);
    }
    return page;
  }

  ElementCensus census(JobId array) override {
    ElementCensus census;
    for (const auto& [id, job] : disk_.jobs()) {
      if (!job.element || job.element->array != array) continue;
      ++census.tally.by_state[std::string{name_of(job.state)}];
      if (!job.outcome) {
        census.unfinished.add(id);
      } else if (job.state == JobState::succeeded) {
        census.succeeded.add(id);
      } else {
        census.unsuccessful.add(id);
        if (!census.first_unsuccessful) census.first_unsuccessful = job;
      }
    }
    return census;
  }

  std::optional<JobId> submitted_with(uint32_t uid, std::string_view key) override {
    return disk_.holder_of_key(uid, std::string{key});
  }

  std::optional<JobId> namesake(uint32_t uid, std::string_view name, JobId before) override {
    std::optional<JobId> latest;
    for (const auto& [id, job] : disk_.jobs()) {
      if (id >= before || job.outcome || job.element) continue;
      if (job.owner.uid == uid && job.spec.name == name) latest = id;
    }
    return latest;
  }

  std::vector<NodeRecord> nodes() override {
    std::vector<NodeRecord> records;
    records.reserve(disk_.nodes.size());
    for (const auto& [name, record] : disk_.nodes) records.push_back(record);
    return records;
  }

  EndPage attempt_ends(uint64_t after, size_t limit) override {
    EndPage page{.read_to = after};
    while (page.read_to < disk_.events().size() && page.ends.size() < limit) {
      const auto& [event, number] = disk_.events()[page.read_to++];
      if (number > 0) page.ends.emplace_back(page.read_to, ended(*disk_.record(event.job), number));
    }
    return page;
  }

  std::map<std::string, std::string> documents(std::string_view prefix) override {
    auto found = disk_.documents;
    std::erase_if(found, [&](const auto& entry) { return !entry.first.starts_with(prefix); });
    return found;
  }

 private:
  static StoreError no_listings() { return StoreError{"the simulated store has no listings"}; }

  static HookedAttempt ended(const Job& job, uint32_t number) {
    const auto& attempt = job.attempts.at(number - 1);
    const auto& policies = job.spec.policies;
    return {.attempt = {job.id, number},
            .job = job.ref(),
            .owner = job.owner,
            .name = job.spec.name,
            .partition = policies.partition,
            .shares = attempt.shares,
            .outcome = attempt.outcome,
            .account = policies.account,
            .qos = policies.qos,
            .started_at = attempt.began(Stage::running),
            .ended_at = attempt.ended_at,
            .reservation = policies.reservation};
  }

  WriteResult sync(const std::function<void()>& transaction) {
    if (daemon_.is_dead || scene_.now() < disk_.full_until) return disk_is_full();
    if (scene_.now() < machine_.cut_from_store_until) {
      return {.status = WriteStatus::failed, .cause = "the store is out of reach"};
    }
    if (scene_.is_fenced && epoch_ != disk_.epoch) {
      return {.status = WriteStatus::failed, .cause = "another controller has taken over"};
    }
    const auto mishap = std::exchange(disk_.next_mishap, std::nullopt);
    if (!mishap || mishap->reaches_disk) transaction();
    if (!mishap) return {};
    scene_.note("disk", std::string{mishap->kills_daemon ? "the daemon dies in" : "an error ends"} +
                            " a sync, whose writes are " +
                            (mishap->reaches_disk ? "kept" : "lost"));
    machine_.trouble_for({});
    if (mishap->kills_daemon) machine_.kill_daemon(scene_.dice.seconds(0, 5));
    throw StoreError{std::string{failed_sync}};
  }

  Scene& scene_;
  Disk& disk_;
  Machine& machine_;
  Daemon& daemon_;
  uint64_t epoch_ = 0;
};

std::shared_ptr<Storage> open_storage(Scene& scene, Disk& disk, Machine& machine, Daemon& daemon) {
  return std::make_shared<DiskStorage>(scene, disk, machine, daemon);
}

}  // namespace troupe::simulation
