#include "cluster.hpp"

#include <caf/event_based_actor.hpp>

#include "actors/agent/agent_actor.hpp"
#include "actors/controller.hpp"
#include "runtime/store/actor/store_actor.hpp"
#include "runtime/store/engine/sqlite.hpp"

namespace troupe::test {

using namespace std::chrono_literals;

constexpr RestartPolicy persistent{.excess = RestartPolicy::Excess::persist};

uint64_t seeds_to_try() {
  const char* wanted = std::getenv("TROUPE_TEST_SEEDS");
  return wanted == nullptr ? 16 : std::stoul(wanted);
}

Cluster::Cluster(uint64_t seed, const std::vector<std::string>& nodes)
    : Stage{seed}, storage{open_sqlite_store(scratch / "store")} {
  for (const auto& node : nodes) hosts[node];
  restart();
  run_for(1s);
}

void Cluster::restart() {
  stop();
  context.cluster = storage->begin_epoch();
  auto parts = controller_core();
  parts.insert(parts.begin(), {store_actor([this] { return storage; }, Threading::shared),
                               pretend_programs(at::controller_hooks().path, "", site)});
  start(supervisor("/", persistent, {supervisor(at::controller().path, {}, parts)}));
  for (const auto& [name, host] : hosts) {
    if (host.is_up) start_agent(name);
  }
}

void Cluster::start_agent(const std::string& node) {
  auto parts = agent_core(
      {node, {4 * millis_per_cpu}}, {at::nodes().path},
      {pretend_programs(at::hooks(node).path, node, site), pretend_launcher(node, hosts[node])});
  start(supervisor(node, persistent, {agent_supervisor(node, std::move(parts))}));
}

void Cluster::boot(const std::string& node) {
  const bool is_new = !hosts.contains(node);
  if (!std::exchange(hosts[node].is_up, true) || is_new) start_agent(node);
}

void Cluster::halt(const std::string& node) {
  hosts[node].is_up = false;
  begin_to_stop(node);
}

template <class Handle, class M>
std::optional<typename M::Answer> Cluster::ask(const Address<Handle>& to, M message) {
  std::optional<typename M::Answer> answer;
  const auto actor = context.directory.find(to);
  if (!actor) return answer;
  bool is_over = false;
  system().spawn([&](caf::event_based_actor* self) {
    self->request(actor, 60s, std::move(message))
        .then([&](typename M::Answer& given) { answer = std::move(given), is_over = true; },
              [&](caf::error&) { is_over = true; });
  });
  // Others are left in mid-stride, for the next fault to find.
  for (int steps = 0; !is_over && steps < 10'000; ++steps) step(1);
  if (!is_over) run_until([&] { return is_over; });
  return answer;
}

template <class Handle, class Make>
auto Cluster::insist(const Address<Handle>& to, Make make) {
  for (int tries = 0; tries < 1000; ++tries, run_for(50ms)) {
    const auto answer = ask(to, make());
    const auto* refusal = answer ? std::get_if<Refusal>(&*answer) : nullptr;
    if (answer && (refusal == nullptr || refusal->kind != RefusalKind::unavailable)) return *answer;
  }
  throw std::runtime_error{to.path + " never answered"};
}

JobId Cluster::submit(const Work& work) {
  const api::Submit request{
      {.demand{.chunks{Chunk{.count = work.nodes, .each{work.cpus * millis_per_cpu}}},
               .arrangement = Arrangement::scatter},
       .policies = work.policies,
       .array = work.array},
      {.tasks{{"", {std::to_string(work.status), std::to_string(work.seconds)}}}},
      std::to_string(++keys_)};
  const auto answer = insist(at::jobs(), [&] {
    return NewJob{{}, std::make_shared<api::Submit>(request)};
  });
  return std::get<api::Accepted>(answer).id;
}

Result<api::Done> Cluster::act(JobId job, const command::Any& command,
                               std::optional<JobId> element) {
  return insist(at::jobs(), [&] { return Act{job, element, "ada", command}; });
}

void Cluster::configure(const std::function<void(ClusterConfig&)>& change) {
  const auto config = std::make_shared<ClusterConfig>(*context.config.get());
  change(*config);
  insist(at::configuration(), [&] { return Configure{config}; });
  run_for(0s);
}

Result<api::Done> Cluster::command(const std::string& node, const node_command::Any& command) {
  return insist(at::node(node), [&] { return CommandNode{"ada", command}; });
}

std::vector<NodeStatus> Cluster::nodes() {
  return std::get<api::NodeList>(insist(at::scheduler(), [] { return DescribeNodes{}; })).nodes;
}

NodeStatus Cluster::node(const std::string& name) {
  for (auto& status : nodes()) {
    if (status.record.facts.name == name) return status;
  }
  throw std::runtime_error{"there is no node " + name};
}

std::optional<Wait> Cluster::why(JobId job) {
  run_for(0s);
  return ask(at::scheduler(), ExplainQueued{{job}}).value().waits.at(0);
}

JobState Cluster::outcome(JobId id) {
  run_until([&] { return job(id).outcome.has_value(); });
  return job(id).state;
}

bool Cluster::runs(JobId id) {
  return run_until([&] { return job(id).state == JobState::running; });
}

}  // namespace troupe::test
