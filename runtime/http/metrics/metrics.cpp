// No label names a job, a user or a node, and each known state has a series even at zero.

#include "runtime/http/metrics/metrics.hpp"

#include <algorithm>

#include "protocol/records/text.hpp"
#include "runtime/http/metrics/exposition.hpp"

namespace troupe::http {
namespace {

using NodeStatuses = std::vector<NodeStatus>;

JobState state_waiting_for(WaitReason reason) {
  if (reason >= WaitReason::killing) return JobState::stopping;
  return reason >= WaitReason::dispatch ? JobState::starting : JobState::pending;
}

void expose_unfinished(Exposition& out, const std::vector<JobCount>& counts) {
  std::map<std::pair<JobState, std::string_view>, uint64_t> jobs{{{JobState::running, "none"}, 0}};
  for (size_t i = 0; i < names_of<WaitReason>.size(); ++i) {
    jobs[{state_waiting_for(static_cast<WaitReason>(i)), names_of<WaitReason>[i]}] = 0;
  }
  for (const auto& count : counts) {
    jobs[{count.state, count.reason ? name_of(*count.reason) : "none"}] += count.jobs;
  }
  out.gauge("jobs", "Unfinished jobs and array elements, by state and by what they wait for.");
  for (const auto& [key, count] : jobs) {
    out.add(count, {{"state", name_of(key.first)}, {"reason", key.second}});
  }
}

void add_by_final_state(Exposition& out, const decltype(Metrics::jobs_ended)& counts) {
  for (size_t i = 0; i < names_of<JobState>.size(); ++i) {
    if (!is_final(static_cast<JobState>(i))) continue;
    const auto state = names_of<JobState>[i];
    const auto found = counts.find(state);
    out.add(found != counts.end() ? found->second : 0, {{"state", state}});
  }
}

void expose_jobs(Exposition& out, const Metrics& metrics) {
  expose_unfinished(out, metrics.unfinished);
  out.counter("jobs_submitted_total", "Jobs accepted.").add(metrics.submitted);
  add_by_final_state(out.counter("jobs_ended_total", "Jobs that have ended."), metrics.jobs_ended);
  add_by_final_state(out.counter("attempts_ended_total", "Attempts that have ended."),
                     metrics.attempts_ended);
  out.counter("node_faults_total", "Attempts ended by a node's fault.").add(metrics.node_faults);
}

void expose_times(Exposition& out, const Metrics& metrics) {
  out.gauge("longest_start_seconds", "How long the slowest of the starting jobs has been starting.")
      .add(metrics.longest_start_seconds);
  out.histogram("stage_seconds", "Time that attempts have spent in each stage.");
  for (const auto stage : names_of<Stage>) {
    const auto found = metrics.stages.find(stage);
    out.add(found != metrics.stages.end() ? found->second : Histogram{}, {{"stage", stage}});
  }
  out.histogram("start_seconds", "From an attempt's placement until its program runs.")
      .add(metrics.start_latency);
  out.histogram("evaluation_seconds", "Passes of the scheduler.").add(metrics.evaluations);
  out.histogram("commit_seconds", "Writes to the store.").add(metrics.commits);
}

void expose_actors(Exposition& out, const std::vector<KindMeasures>& kinds) {
  const auto by_kind = [&kinds](Exposition& family, auto measure) {
    for (const auto& kind : kinds) family.add(kind.*measure, {{"kind", kind.kind}});
  };
  by_kind(out.gauge("actors", "Actors in the controller's daemon."), &KindMeasures::actors);
  by_kind(out.gauge("actor_mailbox_messages", "Messages that wait for them."),
          &KindMeasures::mailbox);
  by_kind(out.counter("actor_messages_total", "Messages that they have handled."),
          &KindMeasures::processed);
  by_kind(out.counter("actor_busy_seconds_total", "Time that they have spent on messages."),
          &KindMeasures::busy_seconds);
  by_kind(out.counter("actor_restarts_total", "Their restarts."), &KindMeasures::restarts);
}

template <class Measure>
double sum_over(const NodeStatuses& nodes, Measure measure) {
  double sum = 0;
  for (const auto& node : nodes) sum += static_cast<double>(measure(node));
  return sum;
}

template <class StateOf>
void expose_node_states(Exposition& out, const NodeStatuses& nodes, const std::string& aspect,
                        StateOf state_of) {
  out.gauge("nodes_by_" + aspect, "Nodes by their " + aspect + '.');
  for (const auto state : names_of<decltype(state_of(nodes.front()))>) {
    out.add(sum_over(nodes, [&](const auto& node) { return name_of(state_of(node)) == state; }),
            {{aspect, state}});
  }
}

void expose_nodes(Exposition& out, const NodeStatuses& nodes, const std::string& config_hash) {
  using Node = const NodeStatus&;
  expose_node_states(out, nodes, "liveness", [](Node node) { return node.liveness; });
  expose_node_states(out, nodes, "power", [](Node node) { return node.record.power; });
  expose_node_states(out, nodes, "intent", [](Node node) { return node.record.intent; });
  expose_node_states(out, nodes, "health", [](Node node) { return node.record.health; });
  const auto total = [&](std::string_view name, std::string_view help, auto measure) {
    out.gauge(name, help).add(sum_over(nodes, measure));
  };
  total("nodes", "All nodes.", [](Node) { return 1; });
  total("nodes_schedulable", "Nodes that may be sent work, after a boot if need be.",
        [](Node node) { return node.schedulable; });
  total("nodes_silent", "Nodes that have joined, are on and open, and do not respond.",
        [](Node node) {
          return node.record.has_joined && node.record.power == Power::on &&
                 node.record.intent == Intent::open && node.liveness != Liveness::responding;
        });
  total("nodes_with_warnings", "Nodes with a warning, as of less memory than declared.",
        [](Node node) { return !node.record.facts.warnings.empty(); });
  total("nodes_with_stale_config", "Responding nodes that lack the configuration in force.",
        [&](Node node) {
          return node.liveness == Liveness::responding && !node.config_hash.empty() &&
                 node.config_hash != config_hash;
        });
  total("nodes_failing_to_boot", "Nodes whose last boot failed.",
        [](Node node) { return node.failed_boots > 0; });
  total("failed_boots", "Boots that have failed since each node's last good one.",
        [](Node node) { return node.failed_boots; });
  const auto cpus = [](const Resources& resources) {
    return static_cast<double>(resources.millicpus) / millis_per_cpu;
  };
  total("cpus", "CPUs of all nodes.", [&](Node node) { return cpus(node.record.facts.capacity); });
  total("cpus_booked", "CPUs that jobs hold.", [&](Node node) { return cpus(node.booked); });
}

void serve_scrape(Exchange& exchange) {
  const auto metrics = exchange.call(api::ShowMetrics{});
  const auto daemon = exchange.call(api::Ping{});
  Exposition out;
  out.gauge("build_info", "The version of the daemon that answers.")
      .add(1.0, {{"version", daemon.version}});
  expose_jobs(out, metrics);
  expose_times(out, metrics);
  expose_nodes(out, exchange.call(api::ListNodes{}).nodes, hash_of(daemon.config));
  expose_actors(out, metrics.actors);
  exchange.respond({200, out.text(), "text/plain; version=0.0.4; charset=utf-8"});
}

}  // namespace

Service metrics_service() {
  return {"/metrics", {{"GET", "/metrics", serve_scrape}}, [](const Failure& failure) {
            return Response{failure.status, printable(failure.what()) + '\n', "text/plain"};
          }};
}

}  // namespace troupe::http
