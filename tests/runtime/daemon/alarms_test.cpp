#include "runtime/daemon/tree/alarms.hpp"

#include <boost/test/unit_test.hpp>
#include <future>
#include <memory>

namespace troupe::test {
namespace {

using namespace std::chrono_literals;

struct AlarmsFixture {
  /// Only the alarms' thread writes to `rung`.
  void set(Alarms::Key key, Alarms::Time due, char letter) {
    alarms.set(key, due, [this, letter] { rung += letter; });
  }

  /// Holds the thread, so that alarms that are due wait.
  void pause() {
    alarms.set({100, 0}, Alarms::Time{}, [this] { resumed.get_future().wait(); });
  }

  std::string rung_by(Alarms::Time time) {
    std::promise<void> done;
    const auto is_done = done.get_future();
    alarms.set({101, 0}, time, [&] { done.set_value(); });
    resumed.set_value();
    BOOST_TEST((is_done.wait_for(1min) == std::future_status::ready));
    alarms.stop();
    return rung;
  }

  const Alarms::Time start = Alarms::Time::clock::now();
  std::string rung;
  std::promise<void> resumed;
  Alarms alarms;
};

BOOST_FIXTURE_TEST_SUITE(alarm_clock, AlarmsFixture)

BOOST_AUTO_TEST_CASE(alarms_ring_in_the_order_of_their_times_and_not_before) {
  pause();
  set({1, 0}, start + 20ms, 'c');
  set({2, 0}, start + 1h, 'x');
  set({3, 0}, start + 10ms, 'b');
  set({4, 0}, start - 1ms, 'a');
  BOOST_TEST(rung_by(start + 30ms) == "abc");
  BOOST_TEST((Alarms::Time::clock::now() >= start + 30ms));
}

BOOST_AUTO_TEST_CASE(an_earlier_alarm_cuts_a_long_sleep_short) {
  set({1, 0}, start + 1h, 'x');
  for (int round = 0; round < 100; ++round) {
    const auto rang = std::make_shared<std::promise<void>>();
    const auto has_rung = rang->get_future();
    alarms.set({2, 0}, Alarms::Time::clock::now() + 100us, [rang] { rang->set_value(); });
    BOOST_TEST_REQUIRE((has_rung.wait_for(1min) == std::future_status::ready));
  }
}

BOOST_AUTO_TEST_CASE(replacing_and_cancelling_spare_other_keys) {
  pause();
  for (const uint64_t owner : {1, 2, 3}) {
    for (const uint64_t kind : {0, 1}) set({owner, kind}, start, "abcdef"[2 * owner + kind - 2]);
  }
  alarms.cancel({1, 1});
  alarms.cancel({9, 9});
  alarms.cancel_all_of(2);
  set({3, 0}, start + 1ms, 'E');
  BOOST_TEST(rung_by(start + 2ms) == "afE");
}

// An alarm can hold the last reference to an actor, whose end cancels its alarms.
BOOST_AUTO_TEST_CASE(functions_may_use_the_alarms_when_they_are_destroyed) {
  std::atomic<int> destroyed = 0;
  const auto ending_actor = [&] {
    const std::shared_ptr<void> actor{nullptr, [&](void*) {
                                        alarms.cancel_all_of(9);
                                        ++destroyed;
                                      }};
    return [actor] {};
  };
  pause();
  for (const uint64_t owner : {1, 2, 3, 4}) alarms.set({owner, 0}, start + 1h, ending_actor());
  alarms.cancel({1, 0});
  alarms.cancel_all_of(2);
  alarms.set({3, 0}, start, ending_actor());
  rung_by(start + 1ms);
  BOOST_TEST(destroyed == 5);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
