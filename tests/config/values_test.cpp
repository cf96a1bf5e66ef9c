#include "config/values.hpp"

#include <csignal>

#include "config/host_list.hpp"
#include "config/job/array_text.hpp"
#include "config/job/begin_time.hpp"
#include "config/job/dependency_text.hpp"
#include "config/job/features.hpp"
#include "submitting.hpp"
#include "time_zone.hpp"

namespace troupe::test {
namespace {

using namespace config;
using namespace std::chrono_literals;

struct BeginTimes : InCentralEurope {
  static std::string begin(std::string_view text) {
    return to_text(parse_begin_time(text, noon)).substr(0, 19);
  }
};

std::string clauses(std::string_view text) {
  Words parts;
  for (const auto& clause : parse_features(text)) {
    const auto subject = clause.attribute + (clause.negated ? "!=" : "=");
    parts.push_back((subject == "feature=" ? "" : subject) + join(clause.values, "|"));
  }
  return join(parts, " & ");
}

BOOST_AUTO_TEST_SUITE(values)

BOOST_AUTO_TEST_CASE(sizes_are_exact_powers_of_1024) {
  BOOST_TEST(parse_size("512M") == 512 * mib);
  BOOST_TEST(parse_size("1.5G") == 1536 * mib);
  BOOST_TEST(parse_size("2 gib") == 2 * gib);
  BOOST_TEST(parse_size("0.0001k") == 1);
  BOOST_TEST(parse_size("0") == 0);
  BOOST_TEST(parse_size("1024P") == int64_t{1} << 60);
  for (const auto* text : {"", "512", "G", "-1G", "1,5G", "1Gx", "1e3M", ".M"}) {
    CHECK_REFUSED(parse_size(text), "such as 512M");
  }
  CHECK_REFUSED(parse_size("1024.1P"), "at most");
  CHECK_REFUSED(parse_size("99999999999999999999K"), "at most");
}

BOOST_AUTO_TEST_CASE(durations_need_units) {
  BOOST_CHECK(parse_duration("200ms") == 200ms);
  BOOST_CHECK(parse_duration("1h30m") == 90min);
  BOOST_CHECK(parse_duration("1.5 hours") == 90min);
  BOOST_CHECK(parse_duration("1w 2d") == 9 * 24h);
  for (const auto* text : {"", "5", "1h30", "-5s", "5 months", "s"}) {
    CHECK_REFUSED(parse_duration(text), "with its unit");
  }
  CHECK_REFUSED(parse_duration("36500d 1s"), "at most");
  CHECK_REFUSED(parse_duration("9223372036854775807w"), "at most");
}

BOOST_AUTO_TEST_CASE(clock_durations_follow_slurm) {
  BOOST_CHECK(parse_clock_duration("90") == 90min);
  BOOST_CHECK(parse_clock_duration("2:30") == 150s);
  BOOST_CHECK(parse_clock_duration("100:00:01") == 100h + 1s);
  BOOST_CHECK(parse_clock_duration("2-3") == 51h);
  BOOST_CHECK(parse_clock_duration("2-3:04") == 51h + 4min);
  BOOST_CHECK(parse_clock_duration("2-3:04:05") == 51h + 4min + 5s);
  for (const auto* text : {"", "1:", "-1", "1:2-3", "1-2-3", "1:2:3:4", "1-2:3:4:5", "HH:MM"}) {
    CHECK_REFUSED(parse_clock_duration(text), "such as 1:30:00");
  }
}

BOOST_AUTO_TEST_CASE(signals_by_name_or_number) {
  for (const auto* text : {"USR1", "sigusr1", "10"}) BOOST_TEST(parse_signal(text) == SIGUSR1);
  for (const auto* text : {"", "SIG", "0", "65", "USR3"}) {
    CHECK_REFUSED(parse_signal(text), "expected");
  }
}

BOOST_AUTO_TEST_CASE(host_lists_expand_and_compress) {
  BOOST_TEST(join(expand_host_list("n[08-10,7], login"), " ") == "n08 n09 n10 n7 login");
  BOOST_TEST(join(expand_host_list("r[1-2]n[1-2]-ib"), " ") == "r1n1-ib r1n2-ib r2n1-ib r2n2-ib");
  BOOST_TEST(compress_host_list({"n9", "n10", "n011", "m1", "x", "x"}) == "n[9-10,011],m1,x,x");
  for (const auto* text : {"n[", "n]", "n[]", "n[3-1]", "n[1-]", "n[a]", "n[[1]]", "<node>"}) {
    CHECK_REFUSED(expand_host_list(text), "node names");
  }
  CHECK_REFUSED(expand_host_list("n[0-4294967295]"), "at most");
  CHECK_REFUSED(expand_host_list("n[1-1000]x[1-1000]"), "at most");
}

BOOST_AUTO_TEST_CASE(arrays_are_normalised) {
  const auto normal = [](std::string_view text) { return to_text(parse_array(text)); };
  BOOST_TEST(normal("1-10:4%2") == "1-9:4%2");
  BOOST_TEST(normal("7,1-3,2-4") == "1-4,7");
  BOOST_TEST(normal("5,10,15,20") == "5-20:5");
  BOOST_TEST(normal("[0-3]%2") == "0-3%2");
  BOOST_TEST(normal("[0-3%2]") == "0-3%2");
  BOOST_TEST(normal("4%0") == "4");
  BOOST_TEST(normal("2-1000000:2,1-1000000:2") == "1-1000000");
  BOOST_TEST(normal("4000000000,3999999999") == "3999999999-4000000000");
  for (const auto* text : {"", "1-", "-1", "a", "5-1", "1-5:0", "1:2", "1,,2", "1-5%", "0-N"}) {
    CHECK_REFUSED(parse_array(text), "expected");
  }
  CHECK_REFUSED(parse_array("0-4000000"), "at most 4000000 elements");
  CHECK_REFUSED(parse_array("4294967296"), "to 4000000000");
}

BOOST_AUTO_TEST_CASE(dependencies) {
  const auto normal = [](std::string_view text) { return to_text(parse_dependencies(text)); };
  BOOST_TEST(normal("afterok:1:2_3,singleton") == "afterok:1,afterok:2_3,singleton");
  BOOST_TEST(normal("after:4+90?aftercorr:5_*") == "after:4+1h 30m?aftercorr:5");
  BOOST_TEST(normal("after:4+1h 30m") == "after:4+1h 30m");
  BOOST_TEST(normal("7,afterok:8,9") == "afterany:7,afterok:8,afterok:9");
  BOOST_TEST(normal("none") == "");
  CHECK_REFUSED(normal("afterok:"), "a job id");
  CHECK_REFUSED(normal("before:3"), "afternotok");
  CHECK_REFUSED(normal("afterok:1+5"), "delay");
  CHECK_REFUSED(normal("singleton:3"), "no job id");
  CHECK_REFUSED(normal("afterok:1,afterok:2?afterok:3"), "not by both");
  CHECK_REFUSED(normal("afterok:" + join(Words(10'001, "1"), ":")), "at most 10000");
}

BOOST_AUTO_TEST_CASE(features_become_clauses_that_must_all_hold) {
  BOOST_TEST(clauses("ib,ssd&new") == "ib & ssd & new");
  BOOST_TEST(clauses("ib & [a100|h100]") == "ib & a100|h100");
  BOOST_TEST(clauses("a&b|c") == "a|c & b|c");
  for (const auto* text : {"a&", "(a", "a)", "a b", "((((((((((a))))))))))"}) {
    CHECK_REFUSED(clauses(text), "expected features");
  }
  CHECK_REFUSED(clauses("[a*2&b*2]"), "not supported");
}

BOOST_AUTO_TEST_CASE(attributes_are_compared_with_a_value) {
  BOOST_TEST(clauses("arch=x86_64,ib & rack != r1") == "arch=x86_64 & ib & rack!=r1");
  BOOST_TEST(clauses("address==10.0.0.7|address=fe80::1") == "address=10.0.0.7|fe80::1");
  BOOST_TEST(clauses("feature!=old&feature=mode=flat") == "feature!=old & mode=flat");
  for (const auto* text : {"rack=", "=r1", "rack!r1", "!ib", "cpus>4"}) {
    CHECK_REFUSED(clauses(text), "rack!=r1");
  }
  for (const auto* text : {"rack=r1|r2", "rack=r1|arch=x", "rack!=r1|rack=r2"}) {
    CHECK_REFUSED(clauses(text), "rack=r1|rack=r2");
  }
}

BOOST_FIXTURE_TEST_CASE(begin_times, BeginTimes) {
  BOOST_TEST(begin("now") == "2031-06-30T12:00:00");
  BOOST_TEST(begin("now+90") == "2031-06-30T12:01:30");
  BOOST_TEST(begin("now + 2hours") == "2031-06-30T14:00:00");
  BOOST_TEST(begin("10m") == "2031-06-30T12:10:00");
  BOOST_TEST(begin("teatime") == "2031-06-30T14:00:00");
  BOOST_TEST(begin("13:30") == "2031-07-01T11:30:00");
  BOOST_TEST(begin("12am") == "2031-06-30T22:00:00");
  BOOST_TEST(begin("4:15 PM") == "2031-06-30T14:15:00");
  BOOST_TEST(begin("tomorrow") == "2031-06-30T22:00:00");
  BOOST_TEST(begin("2031-12-24T18:00") == "2031-12-24T17:00:00");
  BOOST_TEST(begin("12/24/31-18:00") == "2031-12-24T17:00:00");
  BOOST_TEST(begin("122431") == "2031-12-23T23:00:00");
  BOOST_TEST(begin("2031-12-24T18:00:00.000Z") == "2031-12-24T18:00:00");
  BOOST_TEST(begin("2031-12-24 18:00-03:30") == "2031-12-24T21:30:00");
  for (const auto* text : {"", "60", "25:00", "13pm", "2031-02-30", "soon", "now+", "9999-01-01"}) {
    CHECK_REFUSED(begin(text), "expected");
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
