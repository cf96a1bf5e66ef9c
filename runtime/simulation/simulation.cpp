#include "runtime/simulation/simulation.hpp"

#include "config/cluster_check.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/text.hpp"
#include "runtime/simulation/checks/referee.hpp"
#include "runtime/simulation/daemon/staged_daemon.hpp"
#include "runtime/simulation/plot/faults.hpp"
#include "runtime/simulation/plot/operator.hpp"
#include "runtime/simulation/plot/step_clients.hpp"
#include "runtime/simulation/plot/users.hpp"

namespace troupe::simulation {

using namespace std::chrono_literals;

/// One seed, from a cluster's first start to its rest.
class Drama {
 public:
  Drama(uint64_t seed, const Scene::Narrator& narrator, Fencing fencing) : scene_{seed, narrator} {
    scene_.is_fenced = fencing == Fencing::on;
  }

  Report play() {
    set_up();
    world_.run_for(scenario_.storm);
    world_.run_for(faults_.end() - scene_.now());
    world_.disk.next_mishap.reset();
    scene_.note("", "the faults are over");
    await([this] {
      users_.release_held_jobs();
      return unfinished_work();
    });

    // Time for each node that is up to have joined.
    world_.run_for(2 * world_.timeouts().unresponsive);
    users_.ask_for_each_node();
    await([this] { return unfinished_work(); });
    if (auto facts = users_.disappointment()) scene_.violate(Promise::it_heals, std::move(*facts));

    client_.send(administrator(), "asks for the usage", api::ShowUsage{},
                 [this](const api::Response& response) {
                   const auto* usage = std::get_if<api::UsageReport>(&response);
                   referee_.check_usage(usage != nullptr ? *usage : api::UsageReport{});
                 });
    await([this] { return client_.unfinished(); });
    await([this] { return referee_.leftover(); });
    scene_.note("", "at rest after " + counted(world_.messages_handled(), "message"));
    return {users_.jobs_accepted(), faults_.count(), scene_.hash(), scene_.violation()};
  }

 private:
  void set_up() {
    if (const auto fault = config::fault_in(scenario_.config)) {
      throw std::logic_error{"the simulator has drawn an invalid cluster: " + *fault};
    }
    narrate_config(scene_, scenario_.config);
    world_.disk.documents[std::string{config_document}] = encode(scenario_.config);
    for (auto& machine : world_.machines) {
      if (const auto& node = machine.plan().node)
        scene_.note(machine.name(), "has " + to_text(node->capacity));
      if (!machine.plan().is_in_pool) machine.power_on();
    }
    plan_operations(world_, client_, scenario_);
  }

  std::optional<std::string> unfinished_work() const {
    const auto errand = client_.unfinished();
    return errand ? errand : referee_.unfinished_work();
  }

  /// Runs until nothing is `outstanding`.
  void await(const std::function<std::optional<std::string>()>& outstanding) {
    // Beyond the longest backoff, which is that of an executor's reports.
    constexpr Duration longest_standstill = 15min;
    constexpr Duration longest_wait = 4h;
    const auto began = scene_.now();
    auto moved = began;
    while (!scene_.violation()) {
      const auto facts = outstanding();
      if (!facts) return;
      if (scene_.now() - moved > longest_standstill) {
        scene_.violate(Promise::it_heals, "no job has moved for " + to_text(longest_standstill) +
                                              " with no fault, but " + *facts);
      } else if (scene_.now() - began > longest_wait) {
        scene_.violate(Promise::it_heals,
                       to_text(longest_wait) + " after the last fault, " + *facts);
      }
      const auto events = world_.disk.events().size();
      world_.run_for(5s);
      if (world_.disk.events().size() > events) moved = scene_.now();
    }
  }

  Scene scene_;
  Scenario scenario_ = draw_scenario(scene_.dice);
  World world_{scene_, scenario_.config, scenario_.machines, stage_daemon};
  Referee referee_{world_};
  Client client_{world_};
  Users users_{world_, client_, scenario_};
  StepClients step_clients_{world_, client_, scenario_.storm};
  Faults faults_{world_, scenario_.storm};
};

Report simulate(uint64_t seed, const std::function<void(std::string_view)>& narrator,
                Fencing fencing) {
  return Drama{seed, narrator, fencing}.play();
}

}  // namespace troupe::simulation
