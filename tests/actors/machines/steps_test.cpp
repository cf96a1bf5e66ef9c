#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <csignal>
#include <set>

#include "actors/job/step_placement.hpp"
#include "actors/job/step_record.hpp"
#include "actors/job/validate.hpp"
#include "protocol/records/text.hpp"
#include "tests/support/property.hpp"
#include "two_nodes.hpp"

namespace troupe::test::job_steps {

BOOST_AUTO_TEST_CASE(a_steps_tasks_are_spread_as_its_job_has_them) {
  const auto placed = [](const StepDemand& demand, const std::vector<Share>& taken = {}) {
    StepRoom room{{holding("a", 4, 1, {2, 5}), holding("b", 8, 3), holding("c", 4, 2)}};
    room.book(taken);
    const auto place = room.place(demand);
    if (const auto* refusal = std::get_if<Refusal>(&place)) return refusal->message;
    std::vector<std::string> words;
    for (const auto& share : std::get<0>(place))
      words.push_back(share.node + std::to_string(share.tasks));
    return join(words, " ");
  };
  BOOST_TEST(placed({}) == "a1 b1 c1");
  BOOST_TEST(placed({.tasks = 6}) == "a1 b3 c2");
  BOOST_TEST(placed({.tasks = 3}) == "a1 b2");
  BOOST_TEST(placed({.tasks = 12}) == "a3 b6 c3");
  BOOST_TEST(placed({.tasks = 32, .overcommits = true}) == "a8 b16 c8");
  BOOST_TEST(placed({.tasks = 6, .nodes = 1}) == "b6");
  BOOST_TEST(placed({.tasks = 5, .tasks_per_node = 2}) == "a1 b2 c2");
  BOOST_TEST(placed({.nodes = 2, .tasks_per_node = 4}) == "a4 b4");
  BOOST_TEST(placed({.tasks = 2, .hosts{"c", "a"}}) == "c1 a1");
  BOOST_TEST(placed({.excluded_hosts{"a", "z"}}) == "b1 c1");
  BOOST_TEST(placed({.tasks = 2, .gpus_per_task = 1}) == "a2");
  BOOST_TEST(placed({.tasks = 2, .memory_bytes_per_task = 5 << 20}) == "a1 b1");
  BOOST_TEST(placed({.nodes = 1}, {{"a", "", {millis_per_cpu}}}) == "b1");
  BOOST_TEST(placed({.hosts{"z"}}) == "has no node 'z'");
  BOOST_TEST(
      placed({.tasks = 17}).starts_with("cannot hold a step of 17 tasks of 1 CPU: it has 16"));
  BOOST_TEST(placed({.nodes = 4}).starts_with("cannot hold"));
  BOOST_TEST(placed({.gpus_per_node = 1}).starts_with("cannot hold"));
}

BOOST_AUTO_TEST_CASE(a_step_that_no_client_of_ours_would_ask_for_is_refused) {
  BOOST_TEST(!fault_in(command::StartStep{{"key"}}));
  BOOST_TEST(fault_in(command::StartStep{}).has_value());
  for (const auto& demand : std::vector<StepDemand>{{.tasks = 0},
                                                    {.tasks = 1, .nodes = 2},
                                                    {.tasks_per_node = 2000},
                                                    {.millicpus_per_task = 0},
                                                    {.memory_bytes_per_task = INT64_MAX}}) {
    BOOST_TEST(fault_in(command::StartStep{{"key", "", demand}}).has_value());
  }
}

BOOST_FIXTURE_TEST_SUITE(steps_of_a_job, TwoNodes)

BOOST_AUTO_TEST_CASE(the_worst_node_gives_the_outcome_and_all_give_their_usage) {
  run();
  const auto request = asking({});
  command(request);
  command(request);
  BOOST_TEST(job.attempts[0].job_steps.size() == 1);
  finish("b", 1, {failed, 3});
  finish("a", 1, {failed, 2});
  pass_all();
  BOOST_TEST(exit_code(*ends.at(1).outcome) == 3);
  BOOST_TEST(nodes["b"].spool.empty());
  finish_everywhere(0);
  BOOST_TEST((job.state == succeeded && job.attempts[0].usage.cpu == 3s));
}

BOOST_AUTO_TEST_CASE(a_step_may_overtake_the_news_of_its_scripts_start) {
  offer();
  BOOST_TEST(std::holds_alternative<Refusal>(tell(asking({}))));
  while (!machine.go_possible) {
    pass_an_order();
    pass_a_report();
  }
  BOOST_TEST(start() == "done");
  BOOST_TEST(state_of(1) == "running");
}

BOOST_AUTO_TEST_CASE(steps_wait_their_turn_unless_they_overlap_or_want_other_nodes) {
  run();
  start({.hosts{"a"}});
  start({.tasks = 2, .hosts{"a"}});
  start({.hosts{"a"}});
  start({.hosts{"b"}});
  start({.overlaps = true});
  for (const uint32_t step : {2, 3}) BOOST_TEST(state_of(step) == "waiting");
  for (const uint32_t step : {4, 5}) BOOST_TEST(state_of(step) == "running");
  finish_everywhere(1);
  BOOST_TEST(state_of(2) == "running");
  command(command::CancelStep{3});
  BOOST_TEST(state_of(3) == "cancelled");
  BOOST_TEST(command(command::CancelStep{6}) == "not_found");
  BOOST_TEST(start({.tasks = 5}) == "invalid");
}

BOOST_AUTO_TEST_CASE(the_record_keeps_a_limited_number_of_steps) {
  run();
  for (size_t i = 0; i < limits::unfinished_steps; ++i) start({.tasks = 4});
  BOOST_TEST(start() == "over_limit");
  command(command::Cancel{});
  BOOST_TEST(start() == "wrong_state");
  finish_everywhere(1);
  BOOST_TEST(ends.size() == limits::unfinished_steps);
  BOOST_TEST(job.attempts[0].job_steps.size() == limits::ended_steps_kept);
}

BOOST_AUTO_TEST_CASE(a_signal_reaches_those_that_it_names) {
  run();
  BOOST_TEST(command(command::Signal{9, SignalTarget::steps}) == "done");
  start();
  start();
  command(command::Signal{1, SignalTarget::leader});
  command(command::Signal{2, SignalTarget::steps});
  command(command::Signal{3, SignalTarget::all});
  command(command::Signal{4, SignalTarget::all, 2});
  BOOST_TEST((nodes["a"].signals ==
              decltype(PlainNode::signals){{0, {1, 3}}, {1, {2, 3}}, {2, {2, 3, 4}}}));
  finish_everywhere(2);
  BOOST_TEST(command(command::Signal{4, SignalTarget::all, 2}) == "wrong_state");
}

BOOST_AUTO_TEST_CASE(a_step_follows_its_jobs_limit_and_is_warned_when_the_job_is) {
  machine.job.spec.policies.time_limit = 100s;
  machine.job.spec.policies.warning = {SIGUSR2, 30s, SignalTarget::steps};
  run();
  auto& given = nodes["a"].policies;
  now += 40s;
  for (const auto own : {1000s, 45s, 10s})
    command(command::StartStep{{to_text(own), "", {.overlaps = true}, own}});
  now += 40s;
  start();
  for (const uint32_t step : {1, 2}) {
    BOOST_TEST((*given[step].time_limit - given[step].warning.value().before == 30s));
  }
  for (const uint32_t step : {0, 3, 4}) BOOST_TEST(!given[step].warning);
  command(command::Update{.time_limit = 200s});
  BOOST_TEST((given[1].time_limit == 161s && given[2].time_limit == 45s));
}

BOOST_AUTO_TEST_CASE(the_epilogs_and_the_end_wait_for_the_steps_that_the_script_left) {
  config->hooks.epilog = "/epilog";
  run();
  start();
  finish_everywhere(0);
  BOOST_TEST(state_of(1) == "stopping");
  BOOST_TEST((!nodes["a"].has_run_epilog && !nodes["b"].has_run_epilog && !job.outcome));
  finish_everywhere(1);
  BOOST_TEST(state_of(1) == "cancelled");
  BOOST_TEST((nodes["a"].has_run_epilog && nodes["b"].has_run_epilog && job.state == succeeded));
}

BOOST_AUTO_TEST_CASE(a_launch_that_is_not_acknowledged_loses_the_step_but_not_the_job) {
  run();
  nodes["b"].is_cut_off = true;
  start();
  wait(config->timeouts.start);
  BOOST_TEST(state_of(1) == "running");
  wait(1s);
  finish_everywhere(1);
  BOOST_TEST(state_of(1) == "lost");
  BOOST_TEST(ends.at(1).outcome->blamed_node == "b");
  BOOST_TEST((job.state == running));
}

BOOST_AUTO_TEST_CASE(a_restart_waits_for_a_silent_node_but_a_stop_does_not_for_ever) {
  run();
  start();
  nodes["b"].is_cut_off = true;
  restart_job();
  wait(10 * config->timeouts.start);
  BOOST_TEST(state_of(1) == "running");
  finish_everywhere(0);
  wait(config->timeouts.kill + 2 * config->timeouts.start);
  BOOST_TEST(state_of(1) == "lost");
  BOOST_TEST(job.outcome.has_value());
}

BOOST_AUTO_TEST_CASE(a_node_with_another_spool_is_not_asked_to_launch_again) {
  run();
  start({.hosts{"b"}});
  restart_job();
  feed(NodeReport{"b", "another boot", {{first_attempt, 1}}});
  BOOST_TEST(state_of(1) == "lost");
}

BOOST_AUTO_TEST_CASE(an_allocation_is_not_run_again) {
  machine.job.spec.executor = allocation_executor;
  machine.job.spec.policies.requeue = true;
  run();
  BOOST_TEST(command(command::Requeue{}) == "invalid");
  start();
  feed(NodeLost{"a", first_attempt, "it is gone"});
  BOOST_TEST((job.state == lost));
  BOOST_TEST(state_of(1) == "lost");
}

BOOST_AUTO_TEST_SUITE_END()

void befall(TwoNodes& two, int choice, uint32_t detail) {
  const auto* node = detail % 2 == 0 ? "a" : "b";
  const auto step = 1 + detail / 2 % 6;
  const std::array<StepDemand, 6> demands{{{},
                                           {.tasks = 3},
                                           {.nodes = 1, .gpus_per_node = 1},
                                           {.tasks = 9, .overcommits = true},
                                           {.tasks = 2, .gpus_per_task = 1},
                                           {.overlaps = true}}};
  switch (choice) {
    case 0:
    case 1:
    case 2: return void(two.tell(two.asking(demands.at(step - 1))));
    case 3:
    case 4:
    case 5: return two.finish(node, step);
    case 6: return two.finish(node, step, {.state = lost, .node_at_fault = true});
    case 7: return void(two.tell(command::CancelStep{step}));
    case 8: return two.restart_job();
    case 9: return two.restart_node(node);
    case 10: return void(two.feed(JobDeadline::steps));
    case 11: return detail < 12 ? two.finish("a", 0) : two.pass_all();
    default: return choice % 2 == 0 ? two.pass_an_order() : two.pass_a_report();
  }
}

bool is_booked_twice(const Attempt& attempt) {
  std::map<std::string, int64_t> millicpus;
  std::set<std::pair<std::string, uint32_t>> gpus;
  for (const auto& step : attempt.job_steps) {
    if (step.outcome || step.request.demand.overlaps) continue;
    for (const auto& share : step.shares) {
      if ((millicpus[share.node] += share.resources.millicpus) > 2 * millis_per_cpu) return true;
      for (const auto index : share.gpu_indices) {
        if (!gpus.emplace(share.node, index).second) return true;
      }
    }
  }
  return false;
}

BOOST_AUTO_TEST_CASE(whatever_befalls_them_steps_book_nothing_twice_launch_once_and_end) {
  check_property([] {
    TwoNodes two;
    if (*rc::gen::arbitrary<bool>()) two.config->hooks.epilog = "/epilog";
    two.run();
    const auto numbers = rc::gen::resize(100, rc::gen::inRange(0, 22 * 120));
    for (const int number : *rc::gen::container<std::vector<int>>(numbers)) {
      befall(two, number % 22, number / 22);
      RC_ASSERT(!is_booked_twice(two.job.attempts[0]));
    }
    // What has been asked for gets its turn, or its stop.
    const auto asked = two.job.attempts[0].last_job_step.value_or(0);
    two.pass_all();
    for (uint32_t step = 1; step <= asked; ++step) two.finish_everywhere(step);
    RC_ASSERT(two.ends.size() == asked);
    two.finish_everywhere(0);
    RC_ASSERT(two.job.state == succeeded);
    for (const auto& [name, node] : two.nodes) {
      RC_ASSERT(node.spool.empty());
      for (const auto& launched : node.launches) RC_ASSERT(launched.second == 1);
    }
  });
}

}  // namespace troupe::test::job_steps
