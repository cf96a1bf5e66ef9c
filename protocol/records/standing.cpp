#include "protocol/records/standing.hpp"

#include <set>

#include "protocol/records/text.hpp"

namespace troupe {
namespace {

std::vector<std::string> nodes_that_just_failed(const Job& job) {
  std::set<std::string> nodes;
  for (auto it = job.attempts.rbegin(); it != job.attempts.rend(); ++it) {
    if (!it->outcome || it->outcome->blamed_node.empty()) break;
    nodes.insert(it->outcome->blamed_node);
  }
  return {nodes.begin(), nodes.end()};
}

}  // namespace

Demand demand_of(const JobSpec& spec) {
  auto demand = spec.demand;
  const auto partitions = comma_list(spec.policies.partition);
  if (partitions.empty()) return demand;
  for (auto& chunk : demand.chunks) chunk.constraints.push_back({"partition", partitions});
  return demand;
}

Association association_of(const JobSpec& spec, const User& owner) {
  return {owner.name, spec.policies.account, spec.policies.qos, spec.policies.partition};
}

std::string circle_of(const Spread& spread, uint32_t uid) {
  return std::to_string(uid) + ' ' + spread.circle;
}

std::vector<std::string> circles_of(const Demand& demand, uint32_t uid) {
  std::set<std::string> circles;
  for (const auto& spread : demand.spreads) circles.insert(circle_of(spread, uid));
  return {circles.begin(), circles.end()};
}

Standing standing_of(const Job& job) {
  const auto& policies = job.spec.policies;
  Standing standing{.job = job.id,
                    .ref = job.ref(),
                    .version = job.version,
                    .ticket = job.ticket,
                    .ended = is_final(job.state),
                    .association = association_of(job.spec, job.owner)};
  if (!standing.ended) standing.units = job.array ? job.array->unstarted.size() : 1;
  if (job.is_queued()) {
    standing.claim = Claim{.demand = demand_of(job.spec),
                           .priority = policies.priority,
                           .time_limit = policies.time_limit,
                           .ready = job.array ? difference(job.array->unstarted, job.array->blocked)
                                              : RangeSet::of(job.id),
                           .shunned = nodes_that_just_failed(job),
                           .uid = job.owner.uid,
                           .submitted_at = job.submitted_at,
                           .reservation = policies.reservation};
  }
  if (const auto* attempt = job.live_attempt()) {
    const auto placed_at = attempt->began(Stage::dispatch).value_or(job.since);
    standing.holding = Holding{.shares = attempt->shares,
                               .since = attempt->began(Stage::running).value_or(placed_at),
                               .time_limit = policies.time_limit,
                               .licenses = job.spec.demand.licenses,
                               .attempt = attempt->number,
                               .circles = circles_of(job.spec.demand, job.owner.uid)};
    if (job.state == JobState::stopping) standing.holding->stopping_since = job.since;
    if (job.stop) standing.holding->grace = job.stop->grace;
  }
  if (job.array) {
    standing.max_running = job.spec.array->max_running;
    standing.unborn = job.array->unstarted;
    standing.unborn.add(job.array->withdrawn);
  }
  return standing;
}

}  // namespace troupe
