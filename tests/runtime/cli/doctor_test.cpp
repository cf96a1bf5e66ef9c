// What real daemons on one machine cannot show: other clocks and versions, and old certificates.

#include <boost/test/unit_test.hpp>

#include "runtime/checkup/machine_checks.hpp"
#include "runtime/cli/doctor/judgement.hpp"

namespace troupe::cli::doctor {
namespace {

using namespace std::chrono_literals;

constexpr Instant some_noon{std::chrono::days{20'000} + 12h};

Reading reading_of_clock(Duration ahead, Duration round_trip = 2ms) {
  const checkup::Checkup sent{"1.0", "hash", some_noon + ahead};
  return {checkup::Checkup::from_fields(sent.as_fields()), some_noon, some_noon + round_trip};
}

std::string gist_of(const checkup::Findings& findings) {
  std::string gist;
  for (const auto& each : findings) gist.append(name_of(each.severity)).append(": " + each.message);
  return gist;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(doctoring)

BOOST_AUTO_TEST_CASE(clocks_are_held_against_the_controllers) {
  const auto skew = [](const Reading& node) {
    return gist_of(skew_between(node, reading_of_clock(1h)));
  };
  BOOST_TEST(skew(reading_of_clock(1h + 1s)) == "");
  BOOST_TEST(skew(reading_of_clock(1h + 5s)) ==
             "warning: its clock is 5s ahead of the controller's");
  BOOST_TEST(skew(reading_of_clock(50min)) == "problem: its clock is 10m behind the controller's");
  BOOST_TEST(skew(reading_of_clock(1h + 5s, 5s)) == "");
}

BOOST_AUTO_TEST_CASE(versions_and_configurations_are_too) {
  const auto controller = reading_of_clock(0s);
  auto node = controller;
  node.checkup.config_hash = "other";
  BOOST_TEST(gist_of(skew_between(node, controller)) ==
             "warning: its configuration is not the controller's");
  node.checkup.version = "0.9";
  BOOST_TEST(gist_of(skew_between(node, controller)) ==
             "warning: it runs Troupe 0.9, and the controller 1.0");
}

BOOST_AUTO_TEST_CASE(a_certificate_is_named_once_its_renewal_is_long_overdue) {
  const auto at_age = [](Duration age) {
    checkup::Findings findings;
    checkup::check_certificate(some_noon, some_noon + 9h, some_noon + age, findings);
    return gist_of(findings);
  };
  BOOST_TEST(at_age(5h) == "");
  BOOST_TEST(at_age(7h).starts_with("warning: the node's certificate has not been renewed"));
  BOOST_TEST(at_age(9h).starts_with("problem: the node's certificate expired"));
}

BOOST_AUTO_TEST_CASE(an_http_certificate_is_named_shortly_before_it_expires) {
  const auto with_left = [](Duration life, Duration left) {
    checkup::Findings findings;
    checkup::check_http_certificate("/c", some_noon - life, some_noon, some_noon - left, findings);
    return gist_of(findings);
  };
  BOOST_TEST(with_left(365 * 24h, 15 * 24h) == "");
  BOOST_TEST(with_left(24h, 7h) == "");
  BOOST_TEST(with_left(365 * 24h, 13 * 24h).starts_with("warning: the HTTP certificate /c"));
  BOOST_TEST(with_left(24h, 0h).starts_with("problem: the HTTP certificate /c expired"));
}

BOOST_AUTO_TEST_CASE(a_node_that_is_meant_to_be_away_is_no_problem) {
  NodeStatus node{.record = {.has_joined = true}};
  BOOST_TEST(gist_of(troubles_of(node)) == "problem: it is unreachable (absent)");
  node.record.intent = Intent::drained;
  BOOST_TEST(gist_of(troubles_of(node)) == "warning: it is unreachable (absent)");
  node.record.power = Power::off;
  BOOST_TEST(gist_of(troubles_of(node)) == "");
}

BOOST_AUTO_TEST_CASE(like_findings_are_told_once_and_safely) {
  Diagnosis diagnosis;
  for (const char* node : {"n10", "n9"}) {
    diagnosis.add({node}, {Severity::warning, "disk", "low \x1b[2J", "mend it"});
  }
  BOOST_TEST(diagnosis.report("/h").ok);
  diagnosis.add({.is_controller = true}, {Severity::problem, "hooks", "gone", "put it back"});
  const auto report = diagnosis.report("/h");
  BOOST_TEST(!report.ok);
  BOOST_TEST(report.text() ==
             "problem: hooks on the controller: gone\n  To do: put it back\n"
             "warning: disk on n[9-10]: low \\x1b[2J\n  To do: mend it\n\n"
             "Examined /h and 0 nodes: 1 problem, 1 warning.\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::cli::doctor
