#include "cluster.hpp"

#include <caf/event_based_actor.hpp>

#include "actors/agent/agent_actor.hpp"
#include "actors/job/jobs_actor.hpp"
#include "actors/node/node_actor.hpp"
#include "actors/scheduling/scheduler_actor.hpp"
#include "runtime/store/actor/store_actor.hpp"
#include "runtime/store/engine/sqlite.hpp"

namespace troupe::test {

using namespace std::chrono_literals;

Cluster::Cluster(uint64_t seed, const std::vector<std::string>& nodes)
    : Stage{seed}, storage{open_sqlite_store(scratch / "store")} {
  for (const auto& node : nodes) hosts[node];
  restart();
  run_for(1s);
}

void Cluster::restart() {
  stop();
  context.cluster = storage->begin_epoch();
  std::vector<ChildSpec> parts{
      supervisor(at::controller().path, {},
                 {store_actor([this] { return storage; }, Threading::shared), nodes_actor(),
                  scheduler_actor(), jobs_actor()})};
  for (auto& [name, host] : hosts) {
    parts.push_back(agent_actor({name, {4 * millis_per_cpu}}, pretend_launcher(name, host)));
  }
  start(supervisor("/", {.excess = RestartPolicy::Excess::persist}, parts));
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

template <class Make>
auto Cluster::ask_jobs(Make make) {
  for (int tries = 0; tries < 1000; ++tries, run_for(50ms)) {
    const auto answer = ask(at::jobs(), make());
    const auto* refusal = answer ? std::get_if<Refusal>(&*answer) : nullptr;
    if (answer && (refusal == nullptr || refusal->kind != RefusalKind::unavailable)) return *answer;
  }
  throw std::runtime_error{"the jobs' supervisor never answered"};
}

JobId Cluster::submit(const Work& work) {
  const api::Submit request{
      {.demand{{Chunk{.each{work.cpus * millis_per_cpu}}}},
       .policies = work.policies,
       .array = work.array},
      {.tasks{{"", {std::to_string(work.status), std::to_string(work.seconds)}}}},
      std::to_string(++keys_)};
  const auto answer = ask_jobs([&] { return NewJob{{}, std::make_shared<api::Submit>(request)}; });
  return std::get<api::Accepted>(answer).id;
}

Result<api::Done> Cluster::act(JobId job, const command::Any& command,
                               std::optional<JobId> element) {
  return ask_jobs([&] { return Act{job, element, "ada", command}; });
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
