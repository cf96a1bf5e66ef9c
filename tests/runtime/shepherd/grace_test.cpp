// A stop's own time from TERM to KILL.

#include <csignal>

#include "node.hpp"

namespace troupe::test {
namespace {

using namespace std::literals;

struct StubbornJob : Node {
  void start(Duration kill_timeout) {
    spec.kill_timeout = kill_timeout;
    launch(spec);
    pids_in("pid");
  }

  void stop(const std::string& detail, std::optional<Duration> grace) {
    send(launcher::Tell{spec.step, StopRequest{.detail = detail, .grace = grace}});
    reaches(spec.step, StepPhase::killing);
  }

  void check_killed_for(const std::string& detail) {
    const auto ended = outcome(spec.step);
    BOOST_TEST(ended.signal.value() == SIGKILL);
    BOOST_TEST(ended.detail == detail);
  }

  LaunchSpec spec = shell("trap '' TERM; echo $$ >pid; " + gate);
};

BOOST_FIXTURE_TEST_SUITE(grace, StubbornJob)

BOOST_AUTO_TEST_CASE(it_replaces_a_shorter_kill_timeout_however_often_it_is_told) {
  start(1ms);
  const auto asked = std::chrono::steady_clock::now();
  stop("preempted", 400ms);
  stop("preempted", 400ms);
  check_killed_for("preempted");
  BOOST_TEST((std::chrono::steady_clock::now() - asked >= 400ms));
}

BOOST_AUTO_TEST_CASE(a_later_stop_does_not_lengthen_it) {
  start(1h);
  stop("preempted", 300ms);
  stop("cancelled", std::nullopt);
  stop("preempted again", 2h);
  check_killed_for("preempted");
}

BOOST_AUTO_TEST_CASE(a_later_stop_with_less_grace_shortens_it) {
  start(1h);
  stop("preempted", 1h);
  stop("preempted again", 0s);
  check_killed_for("preempted");
}

BOOST_AUTO_TEST_CASE(a_later_stop_without_grace_shortens_it_to_the_kill_timeout) {
  start(50ms);
  stop("preempted", 1h);
  stop("cancelled", std::nullopt);
  check_killed_for("preempted");
}

BOOST_AUTO_TEST_CASE(it_does_not_outlast_the_time_limit) {
  start(50ms);
  stop("preempted", 1h);
  send(launcher::Tell{spec.step, NewLimit{500ms}});
  check_killed_for("preempted");
}

BOOST_AUTO_TEST_CASE(it_does_not_outlast_the_lease) {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  send(launcher::Contact{std::chrono::floor<Duration>(now)});
  spec.spec.policies.stop_after_disconnect = 3s;
  start(50ms);
  stop("preempted", 1h);
  check_killed_for("preempted");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
