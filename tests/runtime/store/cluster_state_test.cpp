// What the store keeps of the cluster as a whole.

#include "fixture.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/text.hpp"
#include "runtime/store/actor/startup_config.hpp"

namespace troupe::test {
namespace {

struct ClusterStateFixture : StoreFixture {
  std::string documents(std::string_view prefix) {
    std::vector<std::string> parts;
    for (const auto& [name, bytes] : store->documents(prefix)) {
      parts.push_back(join({name, bytes}, "="));
    }
    return join(parts, " ");
  }

  /// One write, in which attempts begin and end. With `goes_on`, a further one begins.
  void run_attempts(Job& job, const std::vector<JobState>& ends, bool goes_on = false) {
    std::vector<JobEvent> events;
    const auto begin = [&]() -> Attempt& {
      const auto number = static_cast<uint32_t>(job.attempts.size() + 1);
      events.push_back({.what = event::Placed{}});
      return job.attempts.emplace_back(
          Attempt{.number = number, .shares = {{.node = 'n' + std::to_string(number)}}});
    };
    for (const auto state : ends) {
      begin().outcome = Outcome{.state = state};
      events.push_back({.what = event::AttemptEnded{}});
    }
    if (goes_on) begin();
    job = in_state(job, JobState::running);
    put({.jobs = {{job, events}}});
  }

  static std::string ends_in(const EndPage& page) {
    std::vector<std::string> parts;
    for (const auto& [sequence, end] : page.ends) {
      parts.push_back(join({std::to_string(sequence), to_text(end.attempt), end.shares.at(0).node,
                            std::string{name_of(present(end.outcome).state)}},
                           " "));
    }
    return join(parts, ", ");
  }

  /// Tells configurations apart by one of their numbers.
  static ClusterConfig numbered(uint32_t number) { return {.health = {number}}; }
  uint32_t start_with(const std::optional<ClusterConfig>& file) {
    reopen();
    return config_at_start(*store, file).health.quarantine_after;
  }
};

BOOST_FIXTURE_TEST_SUITE(cluster_state, ClusterStateFixture)

BOOST_AUTO_TEST_CASE(the_last_record_of_each_node_stays) {
  const NodeRecord drained{.facts = {.name = "n1"},
                           .has_joined = true,
                           .intent = Intent::drained,
                           .drain_reason = "fan",
                           .drain_deadline = Instant{Duration{5}},
                           .power_down_asked = true,
                           .quarantine_cause = "disk on fire"};
  const std::vector<NodeRecord> nodes{
      {.facts = {.name = "n2"}}, {.facts = {.name = "n1"}}, drained};
  BOOST_TEST(name_of(store->write_nodes(nodes, {}).status) == "written");
  reopen();
  BOOST_TEST(encode(store->nodes()) == encode(std::vector{drained, nodes.front()}));
}

BOOST_AUTO_TEST_CASE(documents_are_found_by_prefix_and_outlast_a_crash) {
  for (const auto* name : {"token/b", "token", "token/a", "tokens", "key", "token/c"}) {
    BOOST_TEST(name_of(store->write_document(name, "1").status) == "written");
  }
  store->write_document("token/b", "");
  store->write_document("token/c", std::nullopt);
  BOOST_TEST(name_of(store->write_document("absent", std::nullopt).status) == "written");
  if (url) {
    reopen();
  } else {
    std::filesystem::copy(folder, scratch / "crashed");
    store = open_sqlite_store(scratch / "crashed");
  }
  BOOST_TEST(documents("token/") == "token/a=1 token/b=");
  BOOST_TEST(store->documents("").size() == 5U);
  BOOST_TEST(documents("z") == "");
}

BOOST_AUTO_TEST_CASE(each_end_comes_once_with_its_own_attempt) {
  BOOST_TEST(store->last_sequence() == 0U);
  auto first = new_job(1, "fit");
  auto second = new_job(2);
  put(submission(first));
  put(submission(second));
  run_attempts(first, {JobState::lost});
  run_attempts(second, {JobState::succeeded});
  run_attempts(first, {JobState::launch_failed, JobState::failed}, true);

  const auto page = store->attempt_ends(0, 3);
  BOOST_TEST(ends_in(page) == "4 1.1 n1 lost, 6 2.1 n1 succeeded, 8 1.2 n2 launch_failed");
  BOOST_TEST(page.ends.front().second.name == "fit");
  const auto rest = store->attempt_ends(page.read_to, 3);
  BOOST_TEST(ends_in(rest) == "10 1.3 n3 failed");
  BOOST_TEST(rest.read_to == 11U);
  BOOST_TEST(store->last_sequence() == 11U);
  BOOST_TEST(store->attempt_ends(11, 3).ends.empty());
  BOOST_TEST(store->attempt_ends(11, 3).read_to == 11U);
}

BOOST_AUTO_TEST_CASE(a_restart_undoes_an_applied_configuration_only_if_the_file_has_changed) {
  BOOST_TEST(start_with(std::nullopt) == HealthPolicy{}.quarantine_after);
  BOOST_TEST(start_with(numbered(10)) == 10U);
  store->write_document(config_document, encode(numbered(11)));
  BOOST_TEST(start_with(numbered(10)) == 11U);
  BOOST_TEST(start_with(numbered(12)) == 12U);
  BOOST_TEST(start_with(std::nullopt) == 12U);
  store->write_document(config_document, encode(numbered(13)));
  BOOST_TEST(start_with(numbered(12)) == 12U);
}

BOOST_AUTO_TEST_CASE(a_damaged_configuration_is_replaced_only_by_a_file) {
  start_with(numbered(10));
  store->write_document(config_document, "\xc1");
  BOOST_CHECK_THROW(start_with(std::nullopt), StoreError);
  BOOST_TEST(start_with(numbered(10)) == 10U);
  BOOST_TEST(start_with(std::nullopt) == 10U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
