#include "cluster.hpp"

#include <boost/test/unit_test.hpp>

#include "actors/job/apply.hpp"
#include "protocol/records/codec.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;
using enum JobState;

Policies after(DependencyKind kind, JobRef job) { return {.dependencies{{{kind, job}}}}; }
ArraySpec indices(uint32_t last, std::optional<uint32_t> at_once = {}) {
  return {{{1, last}}, at_once};
}

BOOST_FIXTURE_TEST_SUITE(jobs, Cluster)

BOOST_AUTO_TEST_CASE(an_ended_job_leaves_no_actor_booking_or_spool_file) {
  const auto before = actors().size();
  BOOST_TEST(outcome(submit({.cpus = 4})) == succeeded);
  BOOST_TEST(outcome(submit({.status = 3, .cpus = 4})) == failed);
  run_for(0s);
  BOOST_TEST(actors().size() == before);
  BOOST_TEST(hosts["n1"].spool.empty());
  BOOST_TEST(stop());
}

BOOST_AUTO_TEST_CASE(a_restart_finds_a_queue_of_several_pages_whole) {
  const auto first = submit({.policies{.hold = true}});
  const auto before = actors().size();
  const auto model = job(first);
  constexpr JobId copies = 2500;
  std::vector<Change> changes(copies, {.jobs{{model}}});
  std::vector<const Change*> group;
  for (auto& change : changes) {
    group.push_back(&change);
    change.jobs.front().job.id += group.size();
  }
  storage->write(group);
  restart();
  BOOST_TEST(outcome(submit({})) == succeeded);
  run_for(0s);
  BOOST_TEST(actors().size() == before + copies);
  act(first + copies, command::Cancel{});
  BOOST_TEST(job(first + copies).state == cancelled);
}

BOOST_AUTO_TEST_CASE(a_jobs_events_replay_to_its_record) {
  const auto id = submit({.status = 1, .policies{.hold = true, .begin = now() + 5s, .retries = 2}});
  act(id, command::Release{});
  BOOST_TEST(outcome(id) == failed);
  const auto stored = job(id);
  Job replayed{.id = id, .version = stored.version, .spec = stored.spec};
  for (const auto& event : storage->events(id, 0).events) apply(event, replayed);
  BOOST_TEST(stored.attempts.size() == 3);
  BOOST_TEST(encode(replayed) == encode(stored));
}

BOOST_AUTO_TEST_CASE(a_wide_job_starts_when_the_running_ones_reach_their_limits) {
  const Work small{.seconds = 10, .policies{.time_limit = 10s}};
  submit(small);
  run_for(5s);
  const auto due = now() + 5s;
  const auto wide = submit({.seconds = 100, .cpus = 4});
  const auto behind = submit(small);
  const auto brief = submit({.policies{.time_limit = 2s}});
  BOOST_TEST((why(wide)->expected_start == due));
  BOOST_TEST(*why(behind)->reason == WaitReason::priority);
  BOOST_TEST(runs(wide));
  BOOST_TEST((now() == due));
  BOOST_TEST(job(brief).state == succeeded);
}

BOOST_AUTO_TEST_CASE(elements_follow_their_twins) {
  const auto first = submit({.array = indices(3), .policies{.hold = true}});
  const auto second =
      submit({.array = indices(3), .policies = after(DependencyKind::aftercorr, {first})});
  act(first, command::Cancel{}, first + 2);
  act(first, command::Release{}, first + 3);
  BOOST_TEST(outcome(second + 3) == succeeded);
  BOOST_TEST(job(second + 2).state == cancelled);
  BOOST_TEST(job(second + 1).state == pending);
  act(first, command::Release{});
  BOOST_TEST(outcome(second) == cancelled);
  BOOST_TEST(job(second + 1).state == succeeded);
}

BOOST_AUTO_TEST_CASE(an_owner_cannot_lift_an_administrators_hold_through_the_array) {
  const auto is_forbidden = [](const Result<api::Done>& result) {
    const auto* refusal = std::get_if<Refusal>(&result);
    return refusal != nullptr && refusal->kind == RefusalKind::forbidden;
  };
  const auto array = submit({.array = indices(2), .policies{.hold = true}});
  act(array, command::Hold{.binds_owner = true}, array + 2);
  BOOST_TEST(is_forbidden(act(array, command::Release{})));
  BOOST_TEST(outcome(array + 1) == succeeded);
  BOOST_TEST(job(array + 2).held);
  act(array, command::Release{.by_admin = true});
  BOOST_TEST(outcome(array) == succeeded);

  const auto whole = submit({.array = indices(2), .policies{.hold = true}});
  act(whole, command::Hold{.binds_owner = true});
  BOOST_TEST(is_forbidden(act(whole, command::Release{})));
  BOOST_TEST(is_forbidden(act(whole, command::Release{}, whole + 1)));
  BOOST_TEST((job(whole).held && job(whole + 1).held));
}

BOOST_AUTO_TEST_CASE(requeueing_an_element_reopens_its_array) {
  const auto array = submit({.array = indices(2)});
  BOOST_TEST(outcome(array) == succeeded);
  act(array, command::Requeue{}, array + 1);
  BOOST_TEST(job(array).state == running);
  BOOST_TEST(outcome(array) == succeeded);
  act(array, command::Requeue{});
  BOOST_TEST(outcome(array) == succeeded);
  BOOST_TEST(hosts["n1"].runs[array + 1] == 3);
  BOOST_TEST(hosts["n1"].runs[array + 2] == 2);
}

BOOST_AUTO_TEST_CASE(a_requeued_job_waits_for_its_dependencies_again) {
  const auto first = submit({.seconds = 60});
  const auto second = submit({.policies = after(DependencyKind::afterok, {first})});
  BOOST_TEST(outcome(second) == succeeded);
  act(first, command::Requeue{});
  act(second, command::Requeue{});
  BOOST_TEST(outcome(second) == succeeded);
  BOOST_TEST(job(first).state == succeeded);
}

BOOST_AUTO_TEST_CASE(a_terms_delay_binds_only_that_term) {
  const auto slow = submit({.seconds = 6000});
  const auto quick = submit({.seconds = 10});
  const auto began = now();
  const std::vector<Dependency> terms{{DependencyKind::after, {slow}, 5min},
                                      {DependencyKind::afterok, {quick}}};
  const auto either = submit({.policies{.dependencies{terms, true}}});
  const auto both = submit({.policies{.dependencies{terms}}});
  const auto lifted = submit({.policies{.dependencies{terms}}});
  BOOST_TEST(runs(either));
  act(lifted, command::Update{.dependencies = Dependencies{}});
  BOOST_TEST(runs(lifted));
  BOOST_TEST((now() == began + 10s));
  BOOST_TEST(runs(both));
  BOOST_TEST((now() == began + 5min));
}

BOOST_AUTO_TEST_CASE(a_requeue_forgets_an_old_retry_delay_but_not_a_begin_time) {
  const auto retried = submit({.status = 1, .policies{.retries = 1, .retry_delay = 1h}});
  const auto early = submit({.policies{.begin = now() + 1h}});
  run_for(10s);
  for (const auto id : {retried, early}) {
    act(id, command::Cancel{});
    act(id, command::Requeue{});
  }
  run_for(0s);
  BOOST_TEST(job(retried).state == running);
  BOOST_TEST(job(early).state == pending);
}

BOOST_AUTO_TEST_CASE(after_a_reboot_an_unreported_attempt_is_lost_and_not_launched_again) {
  const auto once = submit({.seconds = 60, .policies{.requeue = false}});
  const auto again = submit({.seconds = 60});
  BOOST_TEST(runs(again));
  hosts["n1"].reboot();
  restart();
  BOOST_TEST(outcome(once) == lost);
  BOOST_TEST(outcome(again) == succeeded);
  BOOST_TEST(job(again).attempts.at(0).outcome->state == lost);
  BOOST_TEST(hosts["n1"].runs[once] == 1);
}

BOOST_AUTO_TEST_CASE(a_node_that_never_returns_loses_its_jobs_after_the_timeout) {
  const auto id = submit({.seconds = 6000, .policies{.requeue = false}});
  BOOST_TEST(runs(id));
  stop();
  hosts.clear();
  restart();
  const auto restarted = now();
  const auto waiting = submit({});
  BOOST_TEST(*why(waiting)->reason == WaitReason::no_usable_node);
  BOOST_TEST(outcome(id) == lost);
  BOOST_TEST((now() - restarted >= context.config.get()->timeouts.lost));
}

BOOST_AUTO_TEST_SUITE_END()

/// Work of every kind, with a crash or a restart between any two messages.
void run_with_faults(uint64_t seed) {
  Cluster cluster{seed, {"n1", "n2"}};
  if (seed % 2 == 0)
    cluster.configure([](ClusterConfig& config) {
      config.hooks = {.prolog = "/prolog", .epilog = "/epilog", .job_ended = "/ended"};
    });
  const auto up_to = [&](int most) { return static_cast<int>(cluster.random() % (most + 1)); };
  const auto stumble = [&] {
    for (int faults = up_to(3); faults > 0; --faults) {
      up_to(3) == 0 ? cluster.run_for(up_to(1000) * 1ms) : cluster.step(up_to(40));
      const auto actors = cluster.actors();
      if (up_to(30) == 0) cluster.restart();
      if (!actors.empty()) cluster.crash(actors[cluster.random() % actors.size()].path);
    }
  };
  std::map<JobId, JobState> expected;
  std::set<JobId> cancellations;
  for (JobId last = 0; expected.size() < 20; stumble()) {
    Work work{.status = up_to(4) == 0 ? 1 : 0, .seconds = up_to(2), .cpus = 1 + up_to(3)};
    if (up_to(3) == 0) work.nodes = 2;
    if (up_to(2) == 0) work.array = indices(1 + up_to(5), 1 + up_to(3));
    if (last != 0 && up_to(2) == 0) work.policies = after(DependencyKind::afterany, {last});
    work.policies.hold = up_to(5) == 0;
    expected[last = cluster.submit(work)] = work.status == 0 ? succeeded : failed;
    stumble();
    if (work.policies.hold) cluster.act(last, command::Release{});
    if (up_to(7) == 0 && cancellations.insert(last).second) cluster.act(last, command::Cancel{});
  }
  for (const auto& [id, state] : expected) {
    const auto outcome = cluster.outcome(id);
    BOOST_TEST((outcome == state || (outcome == cancelled && cancellations.contains(id))),
               "job " << id << " is " << name_of(outcome));
  }
  BOOST_TEST(cluster.outcome(cluster.submit({.cpus = 4, .array = indices(2)})) == succeeded);
  cluster.run_for(1h);
  std::map<JobId, int> runs;
  for (const auto& [name, host] : cluster.hosts) {
    for (const auto& [id, count] : host.runs) {
      BOOST_TEST((runs[id] += count) == 1);
      if (seed % 2 == 0) BOOST_TEST(cluster.site.count("job_ended", "", id) >= 1);
    }
    BOOST_TEST(host.most_millicpus <= 4 * millis_per_cpu);
    BOOST_TEST(host.spool.empty());
  }
  for (const auto& actor : cluster.actors())
    BOOST_TEST((actor.kind != "job" && actor.kind != "executor"));
  for (const auto& error : cluster.errors) {
    BOOST_TEST((error.ends_with("crashed on request") || error.ends_with("result was lost")),
               error);
  }
  BOOST_TEST(cluster.stop());
}

BOOST_AUTO_TEST_CASE(whatever_crashes_each_job_runs_once_and_no_cpu_is_booked_twice) {
  for (uint64_t seed = 1; seed <= seeds_to_try(); ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) { run_with_faults(seed); }
  }
}

}  // namespace
}  // namespace troupe::test
