#include <boost/test/unit_test.hpp>
#include <csignal>

#include "protocol/records/event.hpp"
#include "protocol/records/hashing.hpp"
#include "protocol/records/text.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;

const ArraySpec sparse{{{1, 9, 4}, {20, 20, 1}, {3'999'999'999, 4'000'000'000, 1}}, 2};

BOOST_AUTO_TEST_SUITE(records)

BOOST_AUTO_TEST_CASE(elements_take_the_ids_after_their_array) {
  BOOST_TEST(sparse.size() == 6U);
  BOOST_TEST(to_text(sparse) == "1-9:4,20,3999999999-4000000000%2");
  JobId id = 100;
  for (const uint32_t index : {1U, 5U, 9U, 20U, 3'999'999'999U, 4'000'000'000U}) {
    BOOST_TEST(sparse.element_id(100, index).value() == ++id);
    BOOST_TEST(sparse.index_of(100, id) == index);
  }
  for (const uint32_t index : {0, 2, 13, 21}) BOOST_TEST(!sparse.element_id(100, index));
  BOOST_CHECK_THROW(sparse.index_of(100, 100), std::out_of_range);
  BOOST_CHECK_THROW(sparse.index_of(100, 107), std::out_of_range);
}

BOOST_AUTO_TEST_CASE(an_element_without_a_record_follows_its_array) {
  Job array{.id = 100, .spec = {.array = sparse}, .held = true};
  array.array = ArrayProgress{.blocked = RangeSet::of(102), .withdrawn = RangeSet::of(103)};
  const auto blocked = element_of(array, 102);
  BOOST_TEST(to_text(blocked.ref()) == "100_5");
  BOOST_TEST((blocked.held && blocked.awaits_dependencies && !blocked.spec.array));
  BOOST_TEST(blocked.payload_id() == 100U);
  BOOST_TEST(!element_of(array, 101).awaits_dependencies);
  BOOST_TEST(name_of(element_of(array, 103).outcome.value().state) == "cancelled");
}

BOOST_AUTO_TEST_CASE(only_success_exits_with_zero) {
  for (const auto name : names_of<JobState>) {
    const auto state = enum_named<JobState>(name).value();
    for (const auto status : {std::optional<int>{}, std::optional{0}}) {
      BOOST_TEST((exit_code({state, status}) == 0) == (state == JobState::succeeded), name);
    }
  }
  BOOST_TEST(exit_code({.state = JobState::failed, .exit_status = 7}) == 7);
  BOOST_TEST(exit_code({.state = JobState::timed_out, .signal = SIGKILL}) == 137);
  BOOST_TEST(exit_code({.state = JobState::timed_out, .exit_status = 0}) == 124);
}

BOOST_AUTO_TEST_CASE(job_ids_as_users_write_them) {
  for (const auto* text : {"1", "12_0", "9223372036854775807_4294967295"}) {
    BOOST_TEST(to_text(parse_job_ref(text).value()) == text);
  }
  for (const auto* text : {"", "0", "-1", "+1", " 1", "1.0", "1_", "_1", "1_-1", "1_2_3",
                           "9223372036854775808", "1_4294967296"}) {
    BOOST_TEST(!parse_job_ref(text), text);
  }
}

BOOST_AUTO_TEST_CASE(resources_add_up_and_return_to_nothing) {
  const Resources need{1500, 1 << 30, {{"gpu", 2}}};
  auto booked = need * 2;
  BOOST_TEST(to_text(booked) == "3 CPUs, 2G of memory, 4 gpu");
  BOOST_TEST(booked.covers(need));
  BOOST_TEST(!(Resources{9000, int64_t{9} << 30}.covers(need)));
  booked -= need;
  BOOST_TEST(to_text(booked) == "1.5 CPUs, 1G of memory, 2 gpu");
  booked -= need;
  BOOST_CHECK(booked == Resources{});
  BOOST_CHECK(need * 0 == Resources{});
}

BOOST_AUTO_TEST_CASE(times_as_text) {
  BOOST_TEST(to_text(0s) == "0s");
  BOOST_TEST(to_text(200ms) == "200ms");
  BOOST_TEST(to_text(-1500ms) == "-1.5s");
  BOOST_TEST(to_text(2h + 5min + 9s) == "2h 5m");
  BOOST_TEST(to_text(48h) == "2d");
  BOOST_TEST(to_text(Duration::min()) == "-106751991d 4h");
  BOOST_TEST(to_text(Instant{951'868'799'999'999us}) == "2000-02-29T23:59:59.999Z");
  BOOST_TEST(to_text(Instant{-1us}) == "1969-12-31T23:59:59.999Z");
}

BOOST_AUTO_TEST_CASE(backoff_doubles_up_to_any_cap) {
  BOOST_CHECK(backoff(1s, 0, 1min) == 1s);
  BOOST_CHECK(backoff(1s, 5, 1min) == 32s);
  BOOST_CHECK(backoff(1s, 6, 1min) == 1min);
  BOOST_CHECK(backoff(2min, 0, 1min) == 1min);
  BOOST_CHECK(backoff(1s, 100, Duration::max()) == Duration::max());
  BOOST_CHECK(backoff(0s, ~0U, 1min) == 0s);
}

BOOST_AUTO_TEST_CASE(sizes_signals_and_events_as_text) {
  BOOST_TEST(size_text(0) == "0B");
  BOOST_TEST(size_text(1536 << 20) == "1.5G");
  BOOST_TEST(size_text(~uint64_t{0}) == "16E");
  BOOST_TEST(signal_text(SIGTERM) == "SIGTERM");
  BOOST_TEST(signal_text(40) == "signal 40");
  BOOST_TEST(kind_of(event::AttemptEnded{}) == "attempt_ended");
  BOOST_TEST(describe(event::Updated{"ada", {.time_limit = 0s, .retries = 2}}) ==
             "updated by ada: no time limit, retries 2");
}

BOOST_AUTO_TEST_CASE(printable_text_cannot_drive_a_terminal) {
  BOOST_TEST(printable("añ 日本 🙂") == "añ 日本 🙂");
  BOOST_TEST(printable("\x1b[2J\n\x7f") == R"(\x1b[2J\x0a\x7f)");
  BOOST_TEST(printable("\xc2\x9b") == R"(\xc2\x9b)");          // A C1 control code.
  BOOST_TEST(printable("\xe2\x80\xa8") == R"(\xe2\x80\xa8)");  // A line separator.
  BOOST_TEST(printable(std::string{'\xe2', '\x80', '\xae'}) ==
             R"(\xe2\x80\xae)");                                       // Right to left.
  BOOST_TEST(printable("\xe0\x80\xaf") == R"(\xe0\x80\xaf)");          // Overlong.
  BOOST_TEST(printable("\xed\xa0\x80") == R"(\xed\xa0\x80)");          // A surrogate.
  BOOST_TEST(printable("\xf4\x90\x80\x80") == R"(\xf4\x90\x80\x80)");  // Past Unicode.
  BOOST_TEST(printable("\xe6\x97 \xe6") == R"(\xe6\x97 \xe6)");        // Cut short.
}

BOOST_AUTO_TEST_CASE(the_stored_hash_gives_the_published_values) {
  BOOST_TEST(fnv1a("") == 0xcbf29ce484222325U);
  BOOST_TEST(fnv1a("a") == 0xaf63dc4c8601ec8cU);
  BOOST_TEST(fnv1a("bar", fnv1a("foo")) == 0x85944171f73967e8U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
