#include "runtime/slurm/cluster/nodes.hpp"

#include <set>

#include "config/host_list.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/views/clock.hpp"

namespace troupe::slurm {
namespace {

/// A drain whose deadline has passed has stopped the node's jobs, as Slurm's DOWN does.
bool is_taken_down(const NodeRecord& record) {
  return record.drain_deadline && *record.drain_deadline <= wall_clock();
}

NodeState::Base base_of(const NodeStatus& node) {
  const auto& record = node.record;
  if (is_taken_down(record)) return NodeState::down;
  if (node.booked.millicpus > 0) {
    const bool is_full = node.booked.millicpus >= record.facts.capacity.millicpus;
    return is_full ? NodeState::allocated : NodeState::mixed;
  }
  const bool is_gone = record.power == Power::on && node.liveness == Liveness::absent;
  const bool fails_to_boot =
      node.failed_boots > 0 && !node.schedulable && record.intent == Intent::open;
  return is_gone || fails_to_boot ? NodeState::down : NodeState::idle;
}

NodeState state_of(const NodeStatus& node, const ClusterConfig& config) {
  const auto& record = node.record;
  const bool is_closed = record.intent != Intent::open && !is_taken_down(record);
  const bool is_on = record.power == Power::on;
  const std::pair<NodeState::Flag, bool> flags[]{
      {NodeState::cloud, !node.pool.empty()},
      {NodeState::drain, is_closed || record.health != Health::ok},
      {NodeState::not_responding, is_on && node.liveness != Liveness::responding},
      {NodeState::powered_down, record.power == Power::off},
      {NodeState::powering_up, record.power == Power::booting},
      {NodeState::powering_down, record.power == Power::shutting_down},
      {NodeState::power_down, is_on && record.power_down_asked}};
  NodeState state{base_of(node)};
  for (const auto& [flag, holds] : flags) {
    if (holds) state.flags |= flag;
  }
  for (const auto& [name, window] : config.reservations) {
    if (!is_active(window)) continue;
    if (!window.all_nodes && !std::ranges::binary_search(window.nodes, record.facts.name)) continue;
    state.flags |= NodeState::reserved;
    if (window.users.empty() && window.accounts.empty()) state.flags |= NodeState::maintenance;
  }
  return state;
}

std::string reason_for(const NodeStatus& node, const NodeState& state) {
  const auto& record = node.record;
  if (!record.drain_reason.empty()) return record.drain_reason;
  if (record.health != Health::ok) return record.quarantine_cause;
  if (state.has(NodeState::not_responding)) return "Not responding";
  return state.is_out_of_service() ? node.detail : "";
}

/// `count` gets a resource's name in `Resources::counted`, and how many the node has.
template <class Count>
std::string gres_text(const NodeFacts& facts, Count count) {
  auto owned = facts.capacity.counted;
  int64_t typed = 0;
  for (const auto& type : facts.gpu_types) {
    if (type.empty() || typed == facts.capacity.count_of(gpu)) continue;
    ++owned[std::string{gpu} + ':' + type];
    ++typed;
  }
  if (typed > 0) owned[std::string{gpu}] -= typed;
  std::vector<std::string> parts;
  for (const auto& [name, has] : owned) {
    if (has > 0) parts.push_back(name + ':' + std::to_string(count(name, has)));
  }
  return or_null(join(parts, ","));
}

}  // namespace

int64_t ShownNode::booked_cpus() const {
  return (status.booked.millicpus + millis_per_cpu - 1) / millis_per_cpu;
}

std::string ShownNode::attribute(std::string_view name, std::string_view otherwise) const {
  const auto found = facts().attributes.find(name);
  return found != facts().attributes.end() ? found->second : std::string{otherwise};
}

std::string ShownNode::address() const {
  const auto all = attribute("address", name());
  return all.substr(0, all.find(','));
}

std::string ShownNode::features() const { return or_null(join(facts().features, ",")); }

std::string ShownNode::gres() const {
  return gres_text(facts(), [](const std::string&, int64_t has) { return has; });
}

std::string ShownNode::booked_gres() const {
  return gres_text(facts(), [&](const std::string& resource, int64_t has) {
    // If all its GPUs are alike, it does not matter whether the jobs named their type.
    const bool is_all = resource.starts_with(gpu) && has == facts().capacity.count_of(gpu);
    return std::min(has, status.booked.count_of(is_all ? gpu : std::string_view{resource}));
  });
}

ShownCluster::ShownCluster(client::Client& client)
    : config{client.call(api::Ping{}).config}, partitions{cli::shown_partitions(config)} {
  for (auto& status : client.call(api::ListNodes{}).nodes) {
    const auto state = state_of(status, config);
    auto reason = reason_for(status, state);
    nodes.push_back({std::move(status), state, std::move(reason)});
  }
  std::ranges::sort(nodes, config::in_host_order, &ShownNode::name);
}

const ShownNode* ShownCluster::find(const std::string& name) const {
  const auto found = std::ranges::lower_bound(nodes, name, config::in_host_order, &ShownNode::name);
  return found != nodes.end() && found->name() == name ? &*found : nullptr;
}

std::string host_list_of(const NodeSet& nodes) {
  std::vector<std::string> names(nodes.size());
  std::ranges::transform(nodes, names.begin(), &ShownNode::name);
  return config::compress_host_list(names);
}

std::string or_null(std::string text) { return text.empty() ? "(null)" : std::move(text); }

bool is_active(const AdvanceReservation& reservation) {
  const auto now = wall_clock();
  return reservation.start <= now && now < reservation.end;
}

std::string preempt_mode(std::string_view name, const cli::Partitions& partitions) {
  const auto preempts_it = [&](const auto& other) {
    return std::ranges::count(other.second.service.preempts, name) > 0;
  };
  if (std::ranges::none_of(partitions, preempts_it)) return "OFF";
  const bool requeues = partitions.find(name)->second.service.on_preempt == OnPreempt::requeue;
  return requeues ? "REQUEUE" : "CANCEL";
}

int priority_tier(std::string_view name, const cli::Partitions& partitions) {
  int tier = 0;
  for (std::set<std::string_view> level{name}; !level.empty(); ++tier) {
    std::set<std::string_view> below;
    for (const auto member : level) {
      const auto& preempts = partitions.find(member)->second.service.preempts;
      below.insert(preempts.begin(), preempts.end());
    }
    level = std::move(below);
  }
  return tier;
}

}  // namespace troupe::slurm
