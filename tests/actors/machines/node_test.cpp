#include <boost/test/unit_test.hpp>

#include "actors/job/partition.hpp"
#include "actors/node/declared.hpp"
#include "actors/node/machine.hpp"
#include "actors/node/power_queue.hpp"
#include "actors/scheduling/placement.hpp"
#include "tests/support/property.hpp"

namespace troupe::test::node {

using namespace std::chrono_literals;

ClusterConfig with_a_pool() {
  return {.nodes{{.names{"a"}, .power = "cloud"}}, .power{{"cloud", {"/up", "/down", "/failed"}}}};
}

struct OneNode : NodeMachine {
  explicit OneNode(ClusterConfig config = {})
      : NodeMachine{{.facts{"a"}}, std::make_shared<ClusterConfig>(std::move(config)), 0, {}} {}

  void beat(const Heartbeat& heartbeat = {}) {
    if (!status().in_session) on_hello({.facts{"a"}});
    on_heartbeat(heartbeat);
    settle({});
  }

  /// As its actor would, with a scheduler and programs that answer at once.
  void pass(Duration span, bool is_wanted = false) {
    for (; span > Duration::zero(); settle({})) {
      on_occupancy({serial(), true, is_wanted && status().schedulable});
      if (const auto wish = power_wish(); wish && wish->action) on_power({wish->serial});
      settle({});
      const auto step = std::min(span, time_to_next_step({}));
      advance(step);
      span -= step;
    }
  }
};

BOOST_FIXTURE_TEST_SUITE(node_machine, OneNode)

BOOST_AUTO_TEST_CASE(silence_is_counted_on_its_own_clock) {
  beat();
  settle(Instant{24h});
  BOOST_TEST(status().schedulable);
  pass(16s);
  BOOST_TEST(name_of(status().liveness) == "unresponsive");
  BOOST_TEST(!eviction().has_value());
  pass(5min);
  BOOST_TEST(eviction().value() == "node a was silent for 5m");
  beat();
  BOOST_TEST(status().schedulable);
}

BOOST_AUTO_TEST_CASE(a_node_names_a_process_that_will_not_die_and_returns_without_it) {
  beat({.stuck{{"process 81 (cp) of job 12"}}});
  BOOST_TEST(!status().schedulable);
  BOOST_TEST(status().detail.ends_with("process 81 (cp) of job 12"));
  beat();
  BOOST_TEST(status().schedulable);
}

BOOST_AUTO_TEST_CASE(a_node_that_leaves_takes_no_work_until_its_next_session) {
  beat();
  on_command(node_command::Leave{}, {});
  beat();
  BOOST_TEST(!status().schedulable);
  on_session_closed();
  settle({});
  beat();
  BOOST_TEST(status().schedulable);
}

BOOST_AUTO_TEST_CASE(shorter_timeouts_do_not_apply_to_earlier_silence) {
  beat();
  pass(4500ms);
  on_config(std::make_shared<ClusterConfig>(ClusterConfig{{200ms, 1s, 4s}}));
  pass(500ms);
  BOOST_TEST(status().schedulable);
}

BOOST_AUTO_TEST_CASE(a_failed_health_check_stands_until_another_has_ended) {
  beat({.health_fault = "ill"});
  beat({.health_fault = std::nullopt});
  BOOST_TEST(!status().schedulable);
}

BOOST_AUTO_TEST_CASE(ignored_attempts_count_against_a_node_only_if_it_heartbeats_on) {
  const order::Prepare prepare{std::make_shared<const LaunchSpec>(LaunchSpec{.shares{{"a"}}})};
  for (const bool heartbeats : {false, true}) {
    beat();
    for (JobId job = 1; job <= 3; ++job) on_order({{job, 1}, prepare});
    pass(30s);
    if (heartbeats) beat();
    for (JobId job = 1; job <= 3; ++job) on_order({{job, 1}, order::Forget{}});
    beat();
    BOOST_TEST(status().schedulable == !heartbeats);
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(whatever_has_happened_a_silent_node_ends_as_off_and_bootable) {
  check_property([] {
    OneNode node{with_a_pool()};
    const auto up_to = [](int most) {
      return *rc::gen::resize(100, rc::gen::inRange(0, most + 1));
    };
    const std::vector<std::function<void()>> happenings{
        [&] { node.beat(); },
        [&] { node.beat({.health_fault = "ill"}); },
        [&] { node.on_session_closed(); },
        [&] { node.on_command(node_command::PowerUp{}, {}); },
        [&] { node.on_command(node_command::PowerDown{}, {}); },
        [&] {
          node.on_power({node.power_wish()->serial, HookResult{up_to(1) ? "failed" : ""}});
        },
        [&] { node.pass(up_to(900) * 1s, up_to(1) == 0); }};
    for (int left = up_to(30); left > 0; --left, node.settle({})) {
      happenings.at(up_to(6))();
      node.settle({});
      RC_ASSERT(!node.status().is_ready() || node.status().liveness == Liveness::responding);
    }
    node.pass(2h);
    RC_ASSERT(node.status().record.power == Power::off);
    RC_ASSERT(node.status().schedulable);
  });
}

BOOST_AUTO_TEST_CASE(a_node_offers_the_lesser_of_declared_and_measured_less_the_reserve) {
  const ClusterConfig config{.nodes{{{"a"}, 2, 4096 * int64_t{1 << 20}, {}, 80 << 20}}};
  const auto facts = amended({{"a", {8000, 4080 * int64_t{1 << 20}}}, true}, config).record.facts;
  BOOST_TEST(facts.capacity.millicpus == 2000);
  BOOST_TEST((facts.capacity.memory_bytes >> 20) == 4000);
  BOOST_TEST(facts.warnings ==
             std::vector<std::string>{"it is declared with 4096M of memory but "
                                      "has 4080M of memory, and offers only that"});
}

BOOST_AUTO_TEST_CASE(constraints_see_each_of_a_nodes_addresses_and_whose_daemon_it_is) {
  const NodeStatus node{{{.attributes{{"address", "10.0.0.7,fd00::7"}}, .runs_as{1000}}}};
  BOOST_TEST(satisfies(node, {"address", {"fd00::7"}}));
  BOOST_TEST(!satisfies(node, {"address", {"10.0.0.70"}}));
  BOOST_TEST(satisfies(node, {"uid", {"1000"}}));
  BOOST_TEST(!satisfies(node, {"uid", {"0"}}));
}

BOOST_AUTO_TEST_CASE(wishes_leave_in_batches_at_the_pools_rate_and_only_once) {
  auto config = with_a_pool();
  config.power["cloud"].batch = 2;
  config.power["cloud"].resume_rate = 3;
  PowerQueue queue;
  for (const auto* name : {"a", "b", "c", "d"}) queue.add({name, "cloud", 1, PowerAction::resume});
  const auto batches = queue.take(config, 1h);
  BOOST_TEST(batches.at(0).wishes.size() == 2);
  BOOST_TEST(batches.at(1).wishes.size() == 1);
  BOOST_TEST(!queue.add({"a", "cloud", 1, PowerAction::resume}));
  BOOST_TEST(queue.take(config, 1h + 19s).empty());
  BOOST_TEST(queue.take(config, 1h + 21s).size() == 1);
}

BOOST_AUTO_TEST_CASE(a_partition_is_defaulted_checked_and_lends_its_time_limit) {
  const ClusterConfig config{
      .partitions{{"long", {}}, {"short", {.is_default = true, .max_time = 1h}}}};
  const auto settled = [&](Policies policies) {
    const auto result = settle_partition(policies, config);
    const auto* refusal = std::get_if<Refusal>(&result);
    return refusal ? refusal->message : policies.partition + ' ' + to_text(*policies.time_limit);
  };
  BOOST_TEST(settled({}) == "short 1h");
  BOOST_TEST(settled({.partition = "short,long", .time_limit = 2h}) == "long 2h");
  BOOST_TEST(settled({.time_limit = 2h}) ==
             "the partition short allows a time limit of at most 1h");
  BOOST_TEST(settled({.partition = "gpu"}).ends_with("the cluster has long, short"));
}

}  // namespace troupe::test::node
