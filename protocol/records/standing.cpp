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

Demand demand_of(const JobSpec& spec, const User& owner) {
  auto demand = spec.demand;
  const auto partitions = comma_list(spec.policies.partition);
  for (auto& chunk : demand.chunks) {
    if (!partitions.empty()) chunk.constraints.push_back({"partition", partitions});
    chunk.constraints.push_back({"uid", {std::to_string(owner.uid)}});
  }
  return demand;
}

Standing standing_of(const Job& job) {
  const auto& policies = job.spec.policies;
  Standing standing{.job = job.id,
                    .ref = job.ref(),
                    .version = job.version,
                    .ticket = job.ticket,
                    .ended = is_final(job.state)};
  if (job.is_queued()) {
    standing.claim = Claim{
        demand_of(job.spec, job.owner), policies.priority, policies.time_limit,
        job.array ? difference(job.array->unstarted, job.array->blocked) : RangeSet::of(job.id),
        nodes_that_just_failed(job)};
  }
  if (const auto* attempt = job.live_attempt()) {
    standing.holding =
        Holding{attempt->shares, attempt->began(Stage::running), policies.time_limit};
  }
  if (job.array) {
    standing.max_running = job.spec.array->max_running;
    standing.unborn = job.array->unstarted;
    standing.unborn.add(job.array->withdrawn);
  }
  return standing;
}

}  // namespace troupe
