#include <algorithm>

#include <boost/test/unit_test.hpp>

#include "actors/job/explain.hpp"
#include "actors/job/inbox.hpp"
#include "actors/job/stowable_machine.hpp"
#include "actors/job/validate.hpp"
#include "protocol/records/codec.hpp"
#include "tests/support/property.hpp"

BOOST_TEST_DONT_PRINT_LOG_VALUE(troupe::JobState)

namespace troupe::test {
namespace {

using namespace std::chrono_literals;
using enum JobState;

struct OneJob {
  std::shared_ptr<ClusterConfig> config = std::make_shared<ClusterConfig>();
  const Timeouts& timeouts = config->timeouts;
  ClusterIdentity cluster;
  Instant now{1h};
  JobMachine machine{{.id = 7, .spec{.demand{{Chunk{}}}}}};
  const Job& job = machine.job;
  std::vector<effect::Any> effects;

  Result<api::Done> feed(const input::Any& input) {
    Turn turn{machine, now, config, cluster};
    handle(turn, input);
    if (turn.must_save) turn.take_change();
    machine = turn.machine;
    effects = turn.effects;
    return turn.answer;
  }

  void offer(const std::vector<std::string>& nodes = {"a"}) {
    Placement placement{job.id};
    for (const auto& node : nodes) placement.shares.push_back({node, "boot"});
    feed(Offer{job.ticket, 1, {placement}});
  }

  void report(StepPhase phase, std::optional<Outcome> outcome = {}, const std::string& node = "a",
              const std::string& incarnation = "boot") {
    StepReport report{{{job.id, static_cast<uint32_t>(job.attempts.size())}}, phase};
    if (phase >= StepPhase::running) report.process = Step{.node = node};
    report.outcome = std::move(outcome);
    feed(NodeReport{node, incarnation, report});
  }

  void start() {
    offer();
    report(StepPhase::ready);
    report(StepPhase::running);
  }

  Result<api::Done> command(command::Any what) {
    return feed(input::Command{{}, "ada", std::move(what)});
  }

  template <class Kind>
  bool ordered() const {
    return std::ranges::any_of(effects, [](const auto& effect) {
      const auto* send = std::get_if<effect::Send>(&effect);
      return send != nullptr && std::holds_alternative<Kind>(send->order.what);
    });
  }
};

BOOST_FIXTURE_TEST_SUITE(job_machine, OneJob)

BOOST_AUTO_TEST_CASE(the_go_waits_for_every_node) {
  feed(input::Submit{});
  offer({"a", "b"});
  report(StepPhase::ready, {}, "b");
  BOOST_TEST(!ordered<order::Go>());
  report(StepPhase::ready, {}, "a");
  BOOST_TEST(ordered<order::Go>());
  BOOST_TEST(job.state == starting);
}

BOOST_AUTO_TEST_CASE(a_node_hears_of_the_limit_again_only_if_it_may_have_changed_on_the_way) {
  feed(input::Submit{});
  const auto submitted = machine;
  start();
  BOOST_TEST(!ordered<NewLimit>());
  for (const input::Any& meanwhile :
       {input::Any{input::Command{{}, "ada", command::Update{.time_limit = 1min}}},
        input::Any{input::Recover{}}}) {
    machine = submitted;
    offer();
    feed(meanwhile);
    report(StepPhase::running);
    BOOST_TEST(ordered<NewLimit>());
  }
}

BOOST_AUTO_TEST_CASE(a_stowed_machine_comes_back_whole) {
  feed(input::Submit{});
  offer();
  feed(JobDeadline::progress);
  machine.terms.push_back({.met{{{7, 8}}}, .not_before = now, .watched = JobRef{3}});
  StowableMachine held;
  *held = machine;
  held.stow();
  BOOST_TEST(encode(held.copy()) == encode(machine));
  BOOST_TEST(!held->go_possible);
  BOOST_TEST(held->terms.at(0).met.contains(7));
  BOOST_TEST(held->job.attempts.size() == 1);
}

BOOST_AUTO_TEST_CASE(an_attempt_that_is_not_accepted_moves_at_no_cost) {
  machine.job.spec.policies.requeue = false;
  feed(input::Submit{});
  offer();
  feed(JobDeadline::progress);
  BOOST_TEST(job.is_queued());
  report(StepPhase::ready);
  BOOST_TEST(ordered<order::Forget>());
  BOOST_TEST(!ordered<order::Go>());
}

BOOST_AUTO_TEST_CASE(after_a_restart_an_attempt_may_have_started_and_so_cannot_move) {
  feed(input::Submit{});
  offer();
  feed(input::Recover{});
  feed(JobDeadline::progress);
  BOOST_TEST(job.state == starting);
  report(StepPhase::ready, {}, "a", "another boot");
  BOOST_TEST(job.attempts.at(0).outcome->state == lost);
}

BOOST_AUTO_TEST_CASE(a_cancelled_job_stays_cancelled_though_it_just_then_returned_0) {
  machine.job.spec.policies.retries = 3;
  feed(input::Submit{});
  start();
  command(command::Cancel{});
  report(StepPhase::ended, Outcome{succeeded, 0});
  BOOST_TEST(job.state == cancelled);
  BOOST_TEST(exit_code(*job.outcome) != 0);
}

BOOST_AUTO_TEST_CASE(retries_wait_longer_each_time) {
  machine.job.spec.policies.retries = 2;
  feed(input::Submit{});
  for (const auto delay : {1s, 2s}) {
    start();
    report(StepPhase::ended, Outcome{failed, 1});
    BOOST_TEST((job.not_before == now + delay));
    now += delay;
    feed(JobDeadline::begin);
  }
  start();
  report(StepPhase::ended, Outcome{failed, 1});
  BOOST_TEST(job.state == failed);
}

BOOST_AUTO_TEST_CASE(a_begin_time_follows_a_stepped_clock) {
  machine.job.spec.policies.begin = now + 24h;
  feed(input::Submit{});
  BOOST_TEST((std::get<effect::Arm>(effects.at(0)).delay <= 1min));
  now -= 30min;
  feed(JobDeadline::begin);
  BOOST_TEST(!job.is_queued());
  now += 25h;
  feed(JobDeadline::begin);
  BOOST_TEST(job.is_queued());
}

BOOST_AUTO_TEST_CASE(a_job_that_keeps_crashing_its_actor_fails_and_frees_its_node) {
  feed(input::Submit{});
  start();
  feed(input::Condemn{"a bug"});
  BOOST_TEST(job.outcome->detail.ends_with("a bug"));
  BOOST_TEST(ordered<order::Forget>());
}

BOOST_AUTO_TEST_CASE(one_term_is_enough_for_any_and_one_failure_for_all) {
  for (const bool any : {true, false}) {
    machine = {{.id = 7}};
    machine.job.spec.policies.dependencies = {
        {{DependencyKind::afterok, {1}}, {DependencyKind::afterok, {2}}}, any};
    feed(input::Submit{});
    feed(input::Facts{{{JobNews{1, {1}}}, {JobNews{2, {2}}}}});
    feed(input::News{{{.job = 1, .ref{1}, .ended = failed}}});
    BOOST_TEST(job.state == (any ? pending : cancelled));
    feed(input::News{{{.job = 2, .ref{2}, .ended = succeeded}}});
    BOOST_TEST(job.is_queued() == any);
  }
}

BOOST_AUTO_TEST_SUITE_END()

void feed_one_of_many(OneJob& one, int choice) {
  const std::array<command::Any, 5> commands{command::Cancel{}, command::Hold{}, command::Release{},
                                             command::Requeue{}, command::Signal{1}};
  const std::array outcomes{Outcome{succeeded, 0}, Outcome{failed, 1}, Outcome{timed_out, 0},
                            Outcome{.state = lost, .node_at_fault = true}};
  one.now += 1s;
  if (choice < 5) return void(one.command(commands.at(choice)));
  if (choice < 9) return one.report(StepPhase::ended, outcomes.at(choice - 5));
  if (choice < 14) return one.report(static_cast<StepPhase>(choice - 9));
  if (choice == 14) return void(one.feed(JobDeadline::progress));
  if (choice == 15) return void(one.feed(input::Recover{}));
  if (one.job.is_queued()) one.offer();
}

BOOST_AUTO_TEST_CASE(no_order_of_inputs_gives_a_false_success_or_a_silent_wait) {
  check_property([] {
    OneJob one;
    one.machine.job.spec.policies.retries = 1;
    one.feed(input::Submit{});
    const auto& job = one.job;
    for (const int choice :
         *rc::gen::container<std::vector<int>>(rc::gen::resize(100, rc::gen::inRange(0, 22)))) {
      feed_one_of_many(one, choice);
      RC_ASSERT(is_final(job.state) == job.outcome.has_value());
      RC_ASSERT((job.live_attempt() != nullptr) == (!job.outcome && job.state != pending));
      if (job.state == succeeded) RC_ASSERT(job.attempts.back().outcome->state == succeeded);
      if (one.ordered<order::Go>()) RC_ASSERT(job.state == starting);
      const auto wait = explain(job, {}, one.timeouts, one.now);
      if (!job.outcome && job.state != running) RC_ASSERT(wait.reason && wait.since);
      if (job.state == starting || job.state == stopping) RC_ASSERT(wait.deadline > one.now);
    }
  });
}

BOOST_AUTO_TEST_CASE(waiting_offers_merge_and_an_outcome_is_never_replaced) {
  JobInbox inbox;
  inbox.add(Offer{1, 1, {{8}}});
  inbox.add(NodeReport{"a", "", {.phase = StepPhase::ended, .outcome = Outcome{}}});
  inbox.add(Offer{1, 1, {{9}}});
  inbox.add(NodeReport{"a", "", {.phase = StepPhase::absent}});
  BOOST_TEST(std::get<Offer>(inbox.take().input).placements.size() == 2);
  BOOST_TEST(std::get<NodeReport>(inbox.take().input).report.outcome.has_value());
  BOOST_TEST(inbox.empty());
}

BOOST_AUTO_TEST_CASE(a_submission_that_no_client_of_ours_would_send_is_refused) {
  const api::Submit good{{.demand{{Chunk{}}}, .streams{"/"}}, {.tasks{{"", {"true"}}}}};
  BOOST_TEST(!fault_in(good));
  const std::vector<std::function<void(api::Submit&)>> faults{
      [](auto& bad) { bad.spec.demand.chunks.clear(); },
      [](auto& bad) { bad.spec.demand.chunks[0].each.millicpus = 0; },
      [](auto& bad) { bad.spec.demand.per_node.memory_bytes = -1; },
      [](auto& bad) {
        bad.spec.array = ArraySpec{{{1, 5, 0}}};
      },
      [](auto& bad) {
        bad.spec.array = ArraySpec{{{0, 4'000'000'000}}};
      },
      [](auto& bad) { bad.spec.policies.time_limit = Duration::max(); },
      [](auto& bad) { bad.spec.name.resize(limits::name_bytes + 1); },
      [](auto& bad) { bad.payload.tasks[0].plan.emplace(); },
      [](auto& bad) { bad.payload.tasks.clear(); }};
  for (const auto& spoil : faults) {
    auto bad = good;
    spoil(bad);
    BOOST_TEST(fault_in(bad).has_value());
  }
}

}  // namespace
}  // namespace troupe::test
