// --stop-after-disconnect.

#include <csignal>

#include "node.hpp"
#include "runtime/shepherd/spool/contact_file.hpp"

namespace troupe::test {
namespace {

using namespace std::literals;
using shepherd::Clock;

struct LeasedNode : Node {
  /// As if the controller had been heard `ago`.
  void contact(Duration ago = {}) {
    send(launcher::Contact{std::chrono::floor<Duration>(Clock::now().time_since_epoch()) - ago});
  }

  LaunchSpec leased(const std::string& line, Duration length) {
    auto spec = shell(line);
    spec.spec.policies.stop_after_disconnect = length;
    return spec;
  }

  void check_not_started(Duration length) {
    const auto ended = reaches(launch(leased("touch ran", length)), StepPhase::ended);
    BOOST_TEST(ended.outcome.value().state == JobState::lost);
    BOOST_TEST((!ended.process && !std::filesystem::exists(scratch / "ran")));
  }
};

BOOST_FIXTURE_TEST_SUITE(lease, LeasedNode)

BOOST_AUTO_TEST_CASE(contact_keeps_a_job_alive_and_its_shepherd_alone_ends_it) {
  constexpr auto length = 2s;
  const auto unleased = launch(shell(gate));
  auto spec = leased("trap 'touch warned' TERM; echo $$ >pid; " + gate, length);
  spec.kill_timeout = 1s;
  contact();
  launch(spec);
  const auto pid = pids_in("pid")[0];
  start_launcher();
  auto last = Clock::now();
  for (const auto until = last + length + 500ms; last < until; last = Clock::now()) {
    contact();
    std::this_thread::sleep_for(20ms);
  }
  contact();
  BOOST_TEST(inspect(spec.step).phase == StepPhase::running);

  kill_launcher();
  BOOST_REQUIRE(eventually([&] { return !is_alive(pid); }));
  BOOST_TEST((Clock::now() - last >= length + spec.kill_timeout - 1ms));
  BOOST_TEST(std::filesystem::exists(scratch / "warned"));
  start_launcher();
  send(launcher::Inspect{spec.step});
  const auto ended = outcome(spec.step);
  BOOST_TEST((ended.state == JobState::lost && ended.node_at_fault && ended.signal == SIGKILL));
  BOOST_TEST(ended.detail ==
             "its node had no contact with the controller for 2s (--stop-after-disconnect)");
  BOOST_TEST(inspect(unleased).phase == StepPhase::running);
}

BOOST_AUTO_TEST_CASE(a_step_whose_lease_has_run_out_is_not_started) {
  check_not_started(1h);
  contact(2s);
  check_not_started(1s);
  // The latest contact counts, also for the next launcher.
  contact();
  contact(2h);
  survey();
  start_launcher();
  BOOST_TEST(run(leased("true", 1h)).state == JobState::succeeded);
}

BOOST_AUTO_TEST_CASE(contact_in_an_earlier_boot_does_not_count) {
  launcher.reset();
  shepherd::ContactFile{spool + "/contact", "an earlier boot"}.record(Clock::now());
  start_launcher();
  check_not_started(1h);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
