#include "actors/job/partition.hpp"

#include "protocol/records/text.hpp"

namespace troupe {
namespace {

std::optional<Refusal> refuse_in(const std::string& name, std::optional<Duration> limit,
                                 const ClusterConfig& config) {
  const auto partition = config.partitions.find(name);
  if (partition == config.partitions.end()) return std::nullopt;
  const auto most = partition->second.max_time;
  if (!most || (limit && *limit <= *most)) return std::nullopt;
  return Refusal{RefusalKind::over_limit,
                 "the partition " + name + " allows a time limit of at most " + to_text(*most)};
}

Refusal unknown_partition(const std::string& name, const ClusterConfig& config) {
  std::vector<std::string> known;
  known.reserve(config.partitions.size());
  for (const auto& entry : config.partitions) known.push_back(entry.first);
  return {RefusalKind::not_found,
          "there is no partition '" + name + "'; the cluster has " + join(known, ", ")};
}

}  // namespace

Result<api::Done> settle_partition(Policies& policies, const ClusterConfig& config) {
  auto names = comma_list(policies.partition);
  if (config.partitions.empty()) {
    if (names.empty()) return api::Done{};
    return api::Done{"this cluster has no partitions, so '" + policies.partition +
                     "' does not limit where the job runs"};
  }
  for (const auto& [name, partition] : config.partitions) {
    if (names.empty() && partition.is_default) names = {name};
  }
  std::optional<Duration> shortest;
  for (const auto& name : names) {
    const auto partition = config.partitions.find(name);
    if (partition == config.partitions.end()) return unknown_partition(name, config);
    const auto most = partition->second.max_time;
    if (most && (!shortest || *most < *shortest)) shortest = most;
  }
  if (!policies.time_limit) policies.time_limit = shortest;

  std::optional<Refusal> objection;
  std::erase_if(names, [&](const std::string& name) {
    const auto refusal = refuse_in(name, policies.time_limit, config);
    if (refusal) objection = refusal;
    return refusal.has_value();
  });
  if (objection && names.empty()) return *objection;
  policies.partition = join(names, ",");
  return api::Done{objection ? objection->message + ", so the job will not run there" : ""};
}

std::optional<Refusal> refuse_in_partitions(const Policies& policies, const ClusterConfig& config) {
  for (const auto& name : comma_list(policies.partition)) {
    if (auto refusal = refuse_in(name, policies.time_limit, config)) return refusal;
  }
  return std::nullopt;
}

}  // namespace troupe
