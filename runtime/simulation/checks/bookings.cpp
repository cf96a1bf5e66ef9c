#include "runtime/simulation/checks/bookings.hpp"

#include <algorithm>
#include <set>

#include "runtime/simulation/checks/changes.hpp"

namespace troupe::simulation {
namespace {

/// The limits that apply to a job, by the name of those who share them.
std::map<std::string, Limits> limits_on(const Job& job, const ClusterConfig& config) {
  const auto& policies = job.spec.policies;
  std::map<std::string, Limits> limits;
  auto user = config.users.find(job.owner.name);
  if (user == config.users.end()) user = config.users.find("*");
  if (user != config.users.end()) limits["user " + job.owner.name] = user->second.limits;
  for (auto name = policies.account; config.accounts.contains(name);) {
    limits["account " + name] = config.accounts.at(name).limits;
    name = config.accounts.at(name).parent;
  }
  const auto add_class = [&](const std::string& kind, const std::string& name, const auto& all) {
    if (!all.contains(name)) return;
    limits[kind + name] = all.at(name).service.limits;
    limits[job.owner.name + " in " + kind + name] = all.at(name).service.per_user;
  };
  add_class("QOS ", policies.qos, config.qos);
  add_class("partition ", policies.partition, config.partitions);
  return limits;
}

/// The limits and licences that the job and the other live ones exceed.
std::set<std::string> excesses(const Job& job, const std::vector<const Job*>& live,
                               const ClusterConfig& config) {
  std::set<std::string> found;
  for (const auto& [scope, limits] : limits_on(job, config)) {
    int64_t running = 0;
    Resources used;
    for (const auto* other : live) {
      if (!limits_on(*other, config).contains(scope)) continue;
      ++running;
      for (const auto& share : other->live_attempt()->shares) used += share.resources;
    }
    const auto compare = [&, of = " of " + scope](const char* what, int64_t amount, auto limit) {
      if (limit && amount > *limit) found.insert(what + of);
    };
    compare("the running jobs", running, limits.running_jobs);
    compare("the CPUs", (used.millicpus + millis_per_cpu - 1) / millis_per_cpu, limits.cpus);
    compare("the memory", used.memory_bytes, limits.memory_bytes);
    compare("the GPUs", used.count_of(gpu), limits.gpus);
  }
  Resources licences;
  for (const auto* other : live) licences += {.counted = other->spec.demand.licenses};
  for (const auto& [name, count] : job.spec.demand.licenses) {
    if (licences.count_of(name) > config.licenses.at(name)) found.insert("the licences " + name);
  }
  return found;
}

bool has_node(const auto& choice, const std::string& node) {
  return choice.all_nodes || std::ranges::count(choice.nodes, node) > 0;
}

}  // namespace

void Bookings::on_write(const Job* before, const JobWrite& write) {
  const auto& job = write.job;
  if (placed_attempt(before, job) == nullptr || job.live_attempt() == nullptr) return;
  Jobs live;
  for (const auto& [id, other] : world_.disk.jobs()) {
    if (other.live_attempt() != nullptr) live.push_back(&other);
  }
  for (const auto& share : job.live_attempt()->shares) {
    check_share(job, share, live);
    check_access(job, share.node);
  }
  check_policy(job, live);
}

void Bookings::check_share(const Job& job, const Share& share, const Jobs& live) {
  const auto& node = world_.machine(share.node).plan().node.value();
  Resources booked;
  std::multiset<uint32_t> indices;
  for (const auto* other : live) {
    for (const auto& held : other->live_attempt()->shares) {
      if (held.node != node.name) continue;
      booked += {held.resources.millicpus, held.resources.memory_bytes};
      indices.insert(held.gpu_indices.begin(), held.gpu_indices.end());
    }
  }
  if (!node.capacity.covers(booked)) {
    object(job,
           node.name + " has " + to_text(node.capacity) + " and is booked for " + to_text(booked));
  }
  Resources given{share.resources.millicpus, share.resources.memory_bytes};
  for (const auto index : share.gpu_indices) {
    const auto name = "GPU " + std::to_string(index) + " of " + node.name;
    if (index >= node.gpu_types.size()) return object(job, name + " does not exist");
    if (indices.count(index) > 1) object(job, name + " is given twice");
    given += {.counted{{std::string{gpu}, 1}, {"gpu:" + node.gpu_types[index], 1}}};
  }
  auto needed = job.spec.demand.chunks.front().each * share.tasks;
  if (job.spec.demand.exclusive) needed.millicpus = node.capacity.millicpus;
  if (!given.covers(needed)) {
    object(job, "it needs " + to_text(needed) + " on " + node.name + " and gets " + to_text(given));
  }
}

void Bookings::check_access(const Job& job, const std::string& node) {
  const auto& config = world_.configs.front();
  const auto& policies = job.spec.policies;
  const auto partition = config.partitions.find(policies.partition);
  if (partition != config.partitions.end() && !has_node(partition->second, node)) {
    object(job, node + " is not in its partition");
  }
  // An offer takes a moment to be recorded, and far longer on a controller that is in trouble.
  constexpr Duration moment = std::chrono::seconds{2};
  if (world_.controller().calm_for() < moment) return;
  const auto now = genesis + world_.scene.now();
  for (const auto& [name, reservation] : config.reservations) {
    const bool is_on = reservation.start + moment < now && now < reservation.end;
    if (name != policies.reservation && is_on && has_node(reservation, node)) {
      object(job, std::string{node}.append(" is set aside for the reservation ").append(name));
    }
    if (name == policies.reservation && now < reservation.start) {
      object(job, "its reservation has not begun");
    }
  }
}

void Bookings::check_policy(const Job& job, const Jobs& live) {
  if (job.element) {
    const auto throttle = world_.disk.record(job.element->array)->spec.array->max_running;
    const auto running = std::ranges::count(live, job.payload_id(), &Job::payload_id);
    if (throttle && running > *throttle) object(job, "that exceeds its array's throttle");
  }
  // The offer may have been made under any of the configurations.
  for (const auto& excess : excesses(job, live, world_.configs.front())) {
    if (std::ranges::all_of(world_.configs, [&](const ClusterConfig& config) {
          return excesses(job, live, config).contains(excess);
        })) {
      object(job, "that exceeds the limit on " + excess);
    }
  }
}

void Bookings::object(const Job& job, const std::string& objection) {
  world_.scene.violate(Promise::no_double_booking,
                       attempt_text(job.id, job.attempts.back()) + " is placed, but " + objection);
}

}  // namespace troupe::simulation
