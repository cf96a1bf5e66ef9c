#include "fixture.hpp"
#include "protocol/records/codec.hpp"
#include "tests/support/property.hpp"

namespace troupe::test {
namespace {

using Ids = std::vector<JobId>;

Ids ids_of(const api::JobPage& page) {
  Ids ids;
  for (const auto& view : page.jobs) ids.push_back(view.job.id);
  return ids;
}

struct ArrayFixture : StoreFixture {
  ArrayFixture() { put(submission(array)); }

  /// Gives an element a record, in one change with its array.
  Job detach(JobId id) {
    auto element = in_state(element_of(array, id), JobState::running);
    array = in_state(array, JobState::running);
    array.array->unstarted.remove(id);
    auto change = change_of(array);
    change.jobs.push_back(change_of(element).jobs.front());
    put(change);
    return element;
  }

  Job end(Job element, JobState state, Usage usage = {}) {
    element.attempts.push_back({.usage = usage});
    element = in_state(element, state);
    put(change_of(element));
    return element;
  }

  ArrayTally tally() { return present(present(store->view({1})).tally); }

  Job array = new_array(1, 1'000'000);
};

BOOST_FIXTURE_TEST_SUITE(writes, StoreFixture)

BOOST_AUTO_TEST_CASE(what_is_written_is_there_after_a_restart) {
  const auto job = new_job(7, std::string{"nul\0 and \xff", 10});
  put(submission(job, "", {.script = "#!/bin/sh", .environment = "A=1", .tasks = {{"t", {"x"}}}}));
  const auto first = store->begin_epoch();
  reopen();

  const auto reader = open_reader();
  BOOST_TEST(encode(present(reader->find({7}))) == encode(job));
  BOOST_TEST(reader->payload(7)->script == "#!/bin/sh");
  BOOST_TEST(reader->payload(7)->environment == "A=1");
  BOOST_TEST(reader->payload(7)->tasks.at(0).command.at(0) == "x");
  BOOST_TEST(!reader->payload(8));
  BOOST_TEST(reader->next_job_id() == 8U);
  const auto second = store->begin_epoch();
  BOOST_TEST(second.id == first.id);
  BOOST_TEST(second.epoch == first.epoch + 1);
  BOOST_TEST(open_sqlite_store(scratch / "other")->begin_epoch().id != first.id);
}

BOOST_AUTO_TEST_CASE(only_the_next_version_or_a_repeat_is_accepted) {
  JobId id = 0;
  check_property(
      [&] {
        auto stored = new_job(++id);
        stored.version = 0;
        for (int step = 0; step < 8; ++step) {
          auto job = new_job(id, *rc::gen::element<std::string>("a", "b"));
          job.version = *rc::gen::resize(100, rc::gen::inRange<uint64_t>(1, 5));
          const bool is_next = job.version == stored.version + 1;
          const bool is_repeat = encode(job) == encode(stored);
          RC_ASSERT(status_of(change_of(job)) == (is_next || is_repeat ? "written" : "conflict"));
          if (is_next) stored = job;
          RC_ASSERT(store->events(id, 0).events.size() == stored.version);
        }
      },
      30);
}

BOOST_AUTO_TEST_CASE(a_key_gives_its_user_one_job) {
  put(submission(new_job(1), "key"));
  BOOST_TEST(status_of(submission(new_job(1), "key")) == "written");
  const auto again = write(submission(new_job(2), "key"));
  BOOST_TEST(name_of(again.status) == "duplicate");
  BOOST_TEST(again.existing == 1U);
  BOOST_TEST(!store->find({2}));
  put(submission(new_job(3, "job", 1001), "key"));
  put(submission(new_job(4), ""));
  put(submission(new_job(5), ""));
}

BOOST_AUTO_TEST_CASE(a_refused_change_leaves_its_batch_whole) {
  const auto first = submission(new_job(1), "key");
  const auto twin = submission(new_job(2), "key");
  const auto gap = change_of(in_state(new_job(3), JobState::running));
  const auto next = change_of(in_state(new_job(1), JobState::running));
  std::vector<std::string_view> statuses;
  for (const auto& result : store->write(std::array{&first, &twin, &gap, &next})) {
    statuses.push_back(name_of(result.status));
  }
  const decltype(statuses) expected{"written", "duplicate", "conflict", "written"};
  BOOST_TEST(statuses == expected, boost::test_tools::per_element());
  BOOST_TEST(present(store->find({1})).version == 2U);
  BOOST_TEST(store->next_job_id() == 2U);
}

BOOST_AUTO_TEST_CASE(events_are_numbered_across_jobs_and_come_in_pages) {
  put(change_of(new_job(1), limits::page_entries));
  put(change_of(new_job(2)));
  reopen();
  put(change_of(in_state(new_job(1), JobState::running)));

  const auto first = store->events(1, 0);
  BOOST_TEST(first.events.size() == limits::page_entries);
  const auto second = store->events(1, present(first.next));
  BOOST_REQUIRE(second.events.size() == 1U);
  BOOST_TEST(!second.next);
  BOOST_TEST(store->events(2, 0).events.at(0).sequence == limits::page_entries + 1);
  BOOST_TEST(second.events.front().sequence == limits::page_entries + 2);
}

BOOST_AUTO_TEST_CASE(an_environment_is_stored_once) {
  const std::string environment(size_t{1} << 20, 'e');
  for (JobId id = 1; id <= 12; ++id) {
    put(submission(new_job(id), "", {.script = std::to_string(id), .environment = environment}));
  }
  reopen();
  BOOST_TEST(present(open_database()->number("SELECT sum(length(bytes)) FROM blobs")) <
             2 * environment.size());
  for (JobId id = 1; id <= 12; ++id) BOOST_TEST(store->payload(id)->script == std::to_string(id));
  BOOST_TEST((store->payload(1)->environment == environment));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(listings, StoreFixture)

BOOST_AUTO_TEST_CASE(filters_combine) {
  put(submission(new_job(1, "a")));
  put(submission(new_job(2, "a", 1001)));
  put(submission(new_job(3, "b")));
  put(change_of(in_state(new_job(1, "a"), JobState::failed)));

  BOOST_TEST(ids_of(store->list({})) == (Ids{2, 3}));
  BOOST_TEST(ids_of(store->list({.ended_too = true})) == (Ids{1, 2, 3}));
  BOOST_TEST(ids_of(store->list({.ended_too = true, .user = "user1000", .name = "a"})) == Ids{1});
  BOOST_TEST(ids_of(store->list({.states = {JobState::failed}})) == Ids{1});
  BOOST_TEST(store->list({.after = UINT64_MAX}).jobs.empty());
  BOOST_TEST(!store->find({UINT64_MAX}));
}

BOOST_AUTO_TEST_CASE(pages_end_at_their_limit_or_well_within_a_frame) {
  for (JobId id = 1; id <= 12; ++id) {
    auto job = new_job(id);
    job.spec.labels["bulk"] = std::string(limits::spec_bytes, 'x');
    put(submission(job));
  }
  const auto short_page = store->list({.after = 1, .limit = 2});
  BOOST_TEST(ids_of(short_page) == (Ids{2, 3}));
  BOOST_TEST(present(short_page.next) == 3U);
  const auto bulky = store->list({});
  BOOST_TEST(encode(bulky).size() < limits::frame_bytes / 2);
  const auto rest = store->list({.after = present(bulky.next)});
  BOOST_TEST(bulky.jobs.size() + rest.jobs.size() == 12U);
  BOOST_TEST(!rest.next);
}

BOOST_AUTO_TEST_CASE(jobs_that_ended_lately_are_found_among_the_old) {
  constexpr JobId count = 300;
  const auto hour = [](JobId number) { return Instant{std::chrono::hours{number}}; };
  std::vector<Change> changes;
  const auto add = [&](Change change, Instant at) {
    auto& [job, events] = change.jobs.front();
    job.since = events.front().at = at;
    if (is_final(job.state)) job.outcome = Outcome{.state = job.state};
    changes.push_back(std::move(change));
  };
  // Job N ends in hour N, but for 7, which ends last of all, and 150, which never does.
  for (JobId id = 1; id <= count; ++id) {
    add(submission(new_job(id)), hour(id));
    if (id != 7 && id != 150) add(change_of(in_state(new_job(id), JobState::failed)), hour(id));
  }
  add(change_of(in_state(new_job(7), JobState::failed)), hour(count));
  std::vector<const Change*> batch;
  batch.reserve(changes.size());
  for (const auto& change : changes) batch.push_back(&change);
  store->write(batch);

  for (const JobId since : Ids{0, 8, 140, 290, count, count + 1}) {
    Ids expected;
    for (JobId id = 1; id <= count; ++id) {
      if (id == 150 || (id == 7 ? count : id) >= since) expected.push_back(id);
    }
    Ids listed;
    for (std::optional<JobId> after = 0; after;) {
      const auto page = store->list({.after = *after, .limit = 40, .ended_since = hour(since)});
      std::ranges::copy(ids_of(page), std::back_inserter(listed));
      after = page.next;
    }
    BOOST_TEST(listed == expected, "since hour " << since);
  }
  BOOST_TEST(ids_of(store->list({.ended_since = hour(count) + Duration{1}})) == Ids{150});

  // The history between them is not even read.
  open_database()->run("UPDATE jobs SET record = ? WHERE id NOT IN (7, 150, 300)",
                       std::string{"\xc1"});
  BOOST_TEST(ids_of(store->list({.ended_since = hour(count)})) == (Ids{7, 150, count}));
}

BOOST_AUTO_TEST_CASE(a_namesake_is_the_latest_unfinished_one_of_that_user) {
  for (JobId id = 1; id <= 3; ++id) put(submission(new_job(id, "nightly")));
  put(submission(new_job(4, "nightly", 1001)));
  BOOST_TEST(present(store->namesake(1000, "nightly", 9)) == 3U);
  BOOST_TEST(present(store->namesake(1000, "nightly", 3)) == 2U);
  put(change_of(in_state(new_job(3, "nightly"), JobState::succeeded)));
  put(change_of(in_state(new_job(2, "renamed"), JobState::pending)));
  BOOST_TEST(present(store->namesake(1000, "nightly", 9)) == 1U);
  BOOST_TEST(present(store->namesake(1000, "renamed", 9)) == 2U);
  BOOST_TEST(!store->namesake(1000, "nightly", 1));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(arrays, ArrayFixture)

BOOST_AUTO_TEST_CASE(elements_have_ids_before_they_have_records) {
  detach(3);
  BOOST_TEST(store->next_job_id() == 1'000'002U);
  BOOST_TEST(present(store->find({1, 10})).id == 2U);
  BOOST_TEST(name_of(present(store->find({1, 12})).state) == "running");
  BOOST_TEST(to_text(present(store->find({2})).ref()) == "1_10");
  BOOST_TEST(to_text(present(store->find({1'000'001})).ref()) == "1_2000008");
  BOOST_TEST(!store->find({1, 11}));
  BOOST_TEST(!store->find({3, 12}));
  BOOST_TEST(!store->find({1'000'002}));
  BOOST_TEST(status_of(submission(new_job(500))) == "conflict");
}

BOOST_AUTO_TEST_CASE(an_element_is_not_brought_into_being_twice) {
  const auto element = detach(2);
  auto change = change_of(in_state(array, JobState::running));
  change.jobs.push_back({element});
  BOOST_TEST(status_of(change) == "conflict");
  BOOST_TEST(present(store->find({1})).version == array.version);
}

BOOST_AUTO_TEST_CASE(the_tally_follows_the_elements) {
  end(detach(2), JobState::succeeded, {Duration{5}, 100});
  const auto failed = end(detach(3), JobState::failed, {Duration{7}, 300});
  end(detach(4), JobState::timed_out);
  detach(5);
  array.array->unstarted.remove(6);
  array.array->withdrawn.add(6);
  put(change_of(array = in_state(array, JobState::running)));

  BOOST_TEST(tally().count(JobState::pending) == 999'995U);
  BOOST_TEST(tally().count(JobState::cancelled) == 1U);
  BOOST_TEST(tally().count(JobState::running) == 1U);
  const auto census = store->census(1);
  BOOST_TEST(census.tally.count(JobState::pending) == 0U);
  BOOST_TEST((census.succeeded == RangeSet::of(2)));
  BOOST_TEST((census.unsuccessful == RangeSet{{{3, 5}}}));
  BOOST_TEST((census.unfinished == RangeSet::of(5)));
  BOOST_TEST(present(census.first_unsuccessful).id == 3U);

  end(failed, JobState::succeeded, {Duration{1}, 200});
  BOOST_TEST(tally().count(JobState::succeeded) == 2U);
  BOOST_TEST(!tally().by_state.contains("failed"));
  BOOST_TEST(tally().usage.cpu.count() == 13);
  BOOST_TEST(tally().usage.peak_memory_bytes == 300U);
}

BOOST_AUTO_TEST_CASE(a_node_lists_the_jobs_and_elements_that_hold_a_part_of_it) {
  const auto place = [&](Job job, std::vector<Attempt> attempts) {
    job.attempts = std::move(attempts);
    put(change_of(in_state(job, JobState::running)));
  };
  const Attempt on_both{.shares = {{.node = "n2"}, {.node = "n1"}}};
  const Attempt on_another{.shares = {{.node = "n10"}}};
  const Attempt over{.shares = {{.node = "n1"}}, .outcome = Outcome{}};
  place(detach(2), {on_both});
  place(detach(3), {over, on_another});
  place(detach(4), {over, on_both});
  put(submission(new_job(1'000'002)));
  place(new_job(1'000'002), {on_both});
  BOOST_TEST(ids_of(store->list({.node = "n1"})) == (Ids{2, 4, 1'000'002}));
  BOOST_TEST(present(store->list({.limit = 1, .node = "n1"}).next) == 3U);
  BOOST_TEST(ids_of(store->list({.after = 3, .limit = 1, .node = "n1"})) == Ids{4});
  BOOST_TEST(store->list({.node = "n"}).jobs.empty());
}

BOOST_AUTO_TEST_CASE(an_array_is_one_entry_unless_its_elements_are_asked_for) {
  end(detach(2), JobState::succeeded);
  detach(3);
  detach(4);
  put(submission(new_job(1'000'002)));
  BOOST_TEST(ids_of(store->list({})) == (Ids{1, 1'000'002}));
  BOOST_TEST(ids_of(store->list({.ended_too = true, .after = 1})) == Ids{1'000'002});
  BOOST_TEST(ids_of(store->list({.elements_of = 1})) == (Ids{3, 4}));
  BOOST_TEST(ids_of(store->list({.ended_too = true, .elements_of = 1})) == (Ids{2, 3, 4}));
  BOOST_TEST(ids_of(store->list({.elements_too = true})) == (Ids{1, 3, 4, 1'000'002}));
  BOOST_TEST(ids_of(store->list({.user = "1000", .after = 3, .elements_too = true})) ==
             (Ids{4, 1'000'002}));
  BOOST_TEST(store->list({.user = "1001", .elements_too = true}).jobs.empty());
  BOOST_TEST(ids_of(store->list({.ended_since = Instant{}})) == (Ids{1, 1'000'002}));
  BOOST_TEST(ids_of(store->list({.elements_of = 1, .ended_since = Instant{}})) == (Ids{2, 3, 4}));
  BOOST_TEST(store->unfinished(0, 10).size() == 4U);
  BOOST_TEST(store->unfinished(1, 1).at(0).id == 3U);
  BOOST_TEST(present(store->namesake(1000, "array", 1'000'002)) == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
