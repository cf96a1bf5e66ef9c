#include <zlib.h>

#include "config/diagnostic.hpp"
#include "tests/support/property.hpp"
#include "traces.hpp"

namespace troupe::test {
namespace {

/// Empty if the trace can be read.
std::string complaint_about(std::string_view text) {
  try {
    read_trace(text);
    return "";
  } catch (const config::InputError& error) {
    return error.what();
  }
}

std::string gzipped(std::string_view text) {
  const Scratch folder;
  auto* file = ::gzopen((folder / "packed").c_str(), "wb");
  ::gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  ::gzclose(file);
  return folder.read("packed");
}

int64_t cpus_of(const replay::Workload& workload) {
  return workload.nodes.at(0).facts.capacity.millicpus / millis_per_cpu;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(swf)

BOOST_AUTO_TEST_CASE(a_line_becomes_a_job) {
  const auto workload = read_trace(
      "; UnixStartTime: 1000\n; MaxNodes: 2\n; MaxProcs: 8\n; Acknowledge: Ada\n"
      "9 50 -1 300 2 -1 -1  4 200 -1 1  7 -1 -1 -1 -1 -1 -1\n"
      "5 20 -1 1.5 3 -1 -1 -1 200 -1 1 -1 -1 -1 -1 -1 -1 -1");
  BOOST_TEST(cpus_of(workload) == 8);
  BOOST_TEST(workload.credits == std::vector<std::string>{"Ada"});
  BOOST_REQUIRE(workload.jobs.size() == 2);
  const auto& early = workload.jobs[0];
  const auto& late = workload.jobs[1];
  BOOST_TEST((early.id == 1 && early.ref.id == 5 && early.submitted == Instant{1020s}));
  BOOST_TEST((early.run_time == 1500ms));
  BOOST_TEST(replay::millicpus_of(workload.requests[early.request].spec.demand) == 3000);
  BOOST_TEST(workload.requests[early.request].owner.name == "unknown");
  BOOST_TEST((late.run_time == 200s && late.time_limit == 200s));
  BOOST_TEST(replay::millicpus_of(workload.requests[late.request].spec.demand) == 4000);
  BOOST_TEST(workload.requests[late.request].owner.name == "7");
}

BOOST_AUTO_TEST_CASE(the_size_comes_from_the_caller_or_the_header) {
  const auto job = swf_text(-1, {{0, 10}});
  BOOST_TEST(cpus_of(read_trace("; MaxNodes: 5\n" + job)) == 5);
  BOOST_TEST(cpus_of(read_trace("; MaxProcs: 5\n" + job, 9)) == 9);
  BOOST_TEST(says(complaint_about(job), "add --cpus N"));
}

BOOST_AUTO_TEST_CASE(what_is_skipped_is_counted) {
  const auto workload = read_trace(swf_text(
      4, {{0, 10}, {0, 0, 1, 5}, {0, -1, 1, 5}, {0, 9, 1, -1}, {0, 9, 5}, {-1, 9}, {0, 9, -1}}));
  BOOST_TEST(workload.jobs.size() == 1);
  BOOST_TEST(workload.skipped_text() ==
             "6 jobs (1 wider than the machine; 1 without a number of processors; 1 without a "
             "requested time; 2 without a run time; 1 without a submit time)");
  BOOST_TEST(says(complaint_about(swf_text(4, {{0, 9, 5}})), "1 wider than the machine"));
  BOOST_TEST(says(complaint_about(""), "there is no job"));
}

BOOST_AUTO_TEST_CASE(other_editors_habits_do_no_harm) {
  const auto workload = read_trace(
      "\xef\xbb\xbf;MaxProcs:\xc2\xa0"
      "4 (two nodes)\r\n\r\n  ; a note\r\n"
      "\t1\xc2\xa0"
      "0 \t -1 10 1 -1 -1 1 20 -1 1 1 -1 -1 -1 -1 -1 -1 \r\n");
  BOOST_TEST(cpus_of(workload) == 4);
  BOOST_TEST(workload.jobs.size() == 1);
}

BOOST_AUTO_TEST_CASE(errors_name_their_line) {
  const auto good = swf_text(4, {{0, 10}});
  BOOST_TEST(says(complaint_about(good + "2 5 -1\n"), "trace.swf:3: the line has 3 fields"));
  for (const std::string bad : {"soon", "nan", "inf", "1e30", "5s"}) {
    BOOST_TEST(says(
        complaint_about((good + "2 0 -1 ").append(bad).append(" 1 1 1 1 1 1 1 1 1 1 1 1 1 1\n")),
        "trace.swf:3: field 4, the run time"));
  }
  BOOST_TEST(says(complaint_about(good + std::string(200'000, '1')), ":3: the line is longer"));
  BOOST_CHECK_THROW(replay::read_swf("/nonexistent/trace.swf"), config::InputError);
  BOOST_CHECK_THROW(replay::read_swf("/"), config::InputError);
}

BOOST_AUTO_TEST_CASE(a_compressed_trace_must_be_whole) {
  auto packed = gzipped(swf_text(4, std::vector<TraceLine>(5000, {0, 10})));
  BOOST_TEST(read_trace(packed).jobs.size() == 5000);
  for (const auto size : {packed.size() - 1, packed.size() - 8, packed.size() / 2, size_t{5}}) {
    BOOST_TEST(says(complaint_about(packed.substr(0, size)), "cut short"));
  }
  packed[packed.size() - 6] ^= 1;
  BOOST_TEST(says(complaint_about(packed), "damaged"));
}

BOOST_AUTO_TEST_CASE(any_damage_gives_sound_jobs_or_a_placed_error) {
  const auto good = swf_text(4, {{0, 10}, {5, 20, 2, 30}, {7, 9, 4}});
  check_property([&](size_t at, const std::string& noise) {
    auto text = good;
    text.replace(at % text.size(), at % 3, noise.substr(0, 1 + at % 5));
    if (const auto complaint = complaint_about(text); !complaint.empty()) {
      RC_ASSERT(says(complaint, "trace.swf:"));
      return;
    }
    for (const auto& job : read_trace(text).jobs) {
      RC_ASSERT((job.run_time > 0s && job.run_time <= job.time_limit));
    }
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
