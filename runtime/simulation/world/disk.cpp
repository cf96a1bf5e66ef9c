#include "runtime/simulation/world/disk.hpp"

#include <algorithm>
#include <utility>

#include "protocol/records/codec.hpp"

namespace troupe::simulation {

WriteResult disk_is_full() { return {.status = WriteStatus::failed, .cause = "the disk is full"}; }

WriteResult Disk::apply(const Change& change) {
  if (change.jobs.empty()) return {};
  const auto& job = change.jobs.front().job;
  const auto holder = holder_of_key(job.owner.uid, change.key);
  if (holder && *holder != job.id) return {.status = WriteStatus::duplicate, .existing = *holder};
  const auto* before = record(job.id);
  const auto version = before == nullptr ? 0 : before->version;
  if (before != nullptr && version == job.version && encode(*before) == encode(job)) return {};
  if (job.version != version + 1 || !ids_are_free(change)) return {WriteStatus::conflict};
  if (change.payload) {
    if (scene_.now() < nearly_full_until) return disk_is_full();
    payloads_[job.id] = change.payload;
    if (!change.key.empty()) keys_[{job.owner.uid, change.key}] = job.id;
  }
  for (const auto& write : change.jobs) store(write);
  return {};
}

bool Disk::ids_are_free(const Change& change) const {
  const auto& job = change.jobs.front().job;
  if (job.version == 1 && !job.element) {
    const auto above = jobs_.upper_bound(job.family_end());
    if (above != jobs_.begin() && std::prev(above)->second.family_end() >= job.id) return false;
  }
  return std::all_of(change.jobs.begin() + 1, change.jobs.end(), [&](const JobWrite& element) {
    return element.job.version == 1 && !jobs_.contains(element.job.id);
  });
}

void Disk::store(const JobWrite& write) {
  const auto& job = write.job;
  auto ended =
      static_cast<uint32_t>(job.attempts.size() - (job.live_attempt() != nullptr ? 1 : 0) -
                            std::ranges::count_if(write.events, &JobEvent::ends_an_attempt));
  for (const auto& event : write.events) {
    events_.push_back({event, event.ends_an_attempt() ? ++ended : 0});
    events_.back().event.sequence = events_.size();
    const auto alias = job.element ? " (" + to_text(job.ref()) + ')' : "";
    scene_.note("job " + std::to_string(job.id), describe(event.what) + alias);
  }
  const auto before = std::exchange(jobs_[job.id], job);
  for (auto* observer : scene_.observers) {
    observer->on_write(before.version == 0 ? nullptr : &before, write);
  }
  scene_.agenda.stir();
}

const Job* Disk::record(JobId id) const {
  const auto found = jobs_.find(id);
  return found == jobs_.end() ? nullptr : &found->second;
}

std::optional<Job> Disk::find(const JobRef& ref) const {
  std::optional id{ref.id};
  if (ref.index) {
    const auto* array = record(ref.id);
    if (array == nullptr || !array->spec.array) return std::nullopt;
    id = array->spec.array->element_id(ref.id, *ref.index);
  }
  if (!id) return std::nullopt;
  const auto above = jobs_.upper_bound(*id);
  if (above == jobs_.begin()) return std::nullopt;
  const auto& nearest = std::prev(above)->second;
  if (nearest.id == *id) return nearest;
  if (nearest.family_end() < *id) return std::nullopt;
  return element_of(jobs_.at(nearest.payload_id()), *id);
}

std::optional<JobId> Disk::holder_of_key(uint32_t uid, const std::string& key) const {
  const auto found = keys_.find({uid, key});
  return found == keys_.end() ? std::nullopt : std::optional{found->second};
}

JobId Disk::next_job_id() const {
  return jobs_.empty() ? 1 : jobs_.rbegin()->second.family_end() + 1;
}

std::shared_ptr<const Payload> Disk::payload(JobId id) const {
  const auto found = payloads_.find(id);
  return found == payloads_.end() ? nullptr : found->second;
}

}  // namespace troupe::simulation
