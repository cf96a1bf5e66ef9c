#include "fixture.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/consumption.hpp"
#include "runtime/store/engine/gaps.hpp"

namespace troupe::test {
namespace {

/// Events are old unless they are stamped with `today`.
struct PurgedStore : StoreFixture {
  static constexpr Instant today{std::chrono::days{100}};

  Job finished(const Job& job, const std::string& script = "", const std::string& key = "") {
    put(submission(job, key, {.script = script}));
    auto ended = in_state(job, JobState::succeeded);
    put(change_of(ended));
    return ended;
  }

  /// An array that has ended, with a record for each element.
  Job finished_array(JobId id, uint32_t size) {
    auto array = new_array(id, size);
    put(submission(array));
    auto change = change_of(in_state(array, JobState::succeeded));
    for (JobId element = id + 1; element <= id + size; ++element) {
      change.jobs.push_back(
          change_of(in_state(element_of(array, element), JobState::succeeded)).jobs[0]);
    }
    put(change);
    return change.jobs[0].job;
  }

  void put_today(Change change) {
    change.jobs[0].events[0].at = today;
    put(change);
  }

  bool step() { return store->purge(today - std::chrono::days{1}, today); }
  void purge() {
    while (step()) continue;
  }

  uint64_t count(const char* query) const { return present(open_database()->number(query)); }
  std::string ids() const {
    std::string text;
    for (const auto& view : store->list({.ended_too = true, .elements_too = true}).jobs) {
      text.append(text.empty() ? "" : " ").append(std::to_string(view.job.id));
    }
    return text;
  }
};

Job depending_on(JobId id, JobId other) {
  auto job = new_job(id);
  job.spec.policies.dependencies.terms = {{DependencyKind::afterok, {other}}};
  return job;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(purging, PurgedStore)

BOOST_AUTO_TEST_CASE(old_jobs_go_with_all_that_only_they_use) {
  finished(new_job(1), "only its own", "key");
  finished(new_job(2), "shared");
  finished_array(3, 2);
  store->write_nodes({}, std::array{NodeEvent{.node = "n1"}});
  put(submission(new_job(6), "", {.script = "shared"}));
  put(submission(new_job(7), "", {.script = "recent"}));
  put_today(change_of(in_state(new_job(7), JobState::failed)));
  put_today(submission(new_job(8)));
  purge();
  BOOST_TEST(ids() == "6 7 8");
  BOOST_TEST(count("SELECT count(*) FROM events") == 4);
  BOOST_TEST(count("SELECT count(*) FROM tallies") == 0);
  BOOST_TEST(count("SELECT count(*) FROM blobs") == 2);
  BOOST_TEST(store->payload(6)->script == "shared");
  BOOST_TEST(!store->submitted_with(1000, "key"));
  BOOST_TEST(!store->find({4}));
  const auto gaps = gaps_in(*store);
  BOOST_TEST(gaps.last_purged_job == 5);
  BOOST_TEST(gaps.last_purged_event == 9);
}

BOOST_AUTO_TEST_CASE(no_id_or_number_is_given_out_again) {
  finished(new_job(1), "first");
  BOOST_TEST(store->payload(1)->script == "first");
  finished_array(2, 3);
  store->write_nodes({}, std::array{NodeEvent{.node = "n1"}});
  const auto last = store->last_sequence();
  purge();
  BOOST_TEST(ids() == "2 3 4 5");
  BOOST_TEST(store->next_job_id() == 6);
  BOOST_TEST(store->last_sequence() == last);
  put(submission(new_job(6), "", {.script = "second"}));
  BOOST_TEST(store->payload(6)->script == "second");
}

BOOST_AUTO_TEST_CASE(a_job_stays_while_an_unfinished_one_names_it) {
  finished(new_job(1));
  put(submission(depending_on(2, 1)));
  put_today(submission(new_job(3)));
  purge();
  BOOST_TEST(ids() == "1 2 3");
  put_today(change_of(in_state(depending_on(2, 1), JobState::succeeded)));
  purge();
  BOOST_TEST(ids() == "2 3");
}

BOOST_AUTO_TEST_CASE(an_end_stays_until_the_usage_and_every_cursor_have_it) {
  auto job = new_job(1);
  put(submission(job));
  job.attempts = {{.number = 1, .ended_at = Instant{}, .outcome = Outcome{}}};
  auto end = change_of(in_state(job, JobState::failed));
  end.jobs[0].events[0].what = event::AttemptEnded{};
  put(end);
  put_today(submission(new_job(2)));
  const auto left_with = [&](const char* name, const std::string& bytes) {
    store->write_document(name, bytes);
    purge();
    return ids();
  };
  BOOST_TEST(left_with("cursor/job_ended", "2") == "1 2");
  BOOST_TEST(left_with("history", encode(History{1})) == "1 2");
  BOOST_TEST(left_with("cursor/job_ended", "1") == "1 2");
  BOOST_TEST(left_with("history", encode(History{2})) == "1 2");
  BOOST_TEST(store->attempt_ends(1, 10).ends.size() == 1);
  BOOST_TEST(left_with("cursor/job_ended", "2") == "2");
}

BOOST_AUTO_TEST_CASE(what_comes_to_be_needed_between_any_two_steps_stays) {
  JobId id = 1;
  for (int steps = 0; steps < 6; ++steps, id += 4) {
    const auto script = "script " + std::to_string(steps);
    finished(new_job(id), script);
    finished(new_job(id + 1), "other " + script);
    finished(new_job(id + 2));
    for (int left = steps; left > 0; --left) step();
    const bool is_there = store->find({id + 1}).has_value();
    put(submission(depending_on(id + 3, id + 1), "", {.script = script}));
    purge();
    BOOST_TEST(open_reader()->payload(id + 3)->script == script);
    BOOST_TEST(store->find({id + 1}).has_value() == is_there);
    BOOST_TEST(!store->find({id}));
  }
}

BOOST_AUTO_TEST_CASE(a_large_array_goes_in_steps_that_a_restart_may_interrupt) {
  finished_array(1, 1500);
  put_today(submission(new_job(1502)));
  while (store->find({1})) BOOST_REQUIRE(step());
  const auto orphan = present(store->find({1400}));
  BOOST_TEST(status_of(change_of(in_state(orphan, JobState::pending))) == "failed");
  reopen();
  purge();
  BOOST_TEST(ids() == "1502");
  BOOST_TEST(count("SELECT count(*) FROM events") == 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
