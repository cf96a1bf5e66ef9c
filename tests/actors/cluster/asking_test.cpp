#include <boost/test/unit_test.hpp>

#include "actors/core/spawn.hpp"
#include "runtime/simulation/stage.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;

struct Echo {
  int number = 0;
  TROUPE_MESSAGE(Echo)
};

struct Shout {
  using Answer = Echo;
  int number = 0;
  TROUPE_MESSAGE(Shout)
};

/// To the cave: echo all so far. To the caller: shout, and wait that long.
struct Cue {
  int number = 0;
  Duration wait{};
  TROUPE_MESSAGE(Cue)
};

class Cave : public Actor {
 public:
  using Handle = Interface<Answers<Shout>, Takes<Cue>>;
  using Actor::Actor;

  void on(Shout& shout, const Answer<Echo>& answer) { owed_.emplace_back(shout.number, answer); }
  void on(Cue&) {
    for (const auto& [number, answer] : std::exchange(owed_, {})) answer({number});
  }

 private:
  std::vector<std::pair<int, Answer<Echo>>> owed_;
};

class Shouter : public Actor {
 public:
  using Handle = Interface<Takes<Cue>>;

  Shouter(const Birth& birth, std::vector<int>* heard) : Actor{birth}, heard_{*heard} {}

  void on(Cue& cue) {
    const auto note = [this](int number) {
      heard_.push_back(number);
      rest();
    };
    ask(
        Address<Cave::Handle>{"/cave"}, Shout{cue.number},
        [note](Echo& echo) { note(echo.number); }, [note, cue] { note(-cue.number); }, cue.wait);
  }

 private:
  std::vector<int>& heard_;
};

struct Valley {
  std::vector<int> heard;  ///< Negative for a shout that got no echo.
  simulation::Stage stage;

  Valley() {
    stage.start(
        supervisor("/", {},
                   {{"/cave", "cave", [](Birth birth) { return spawn<Cave>(std::move(birth)); }},
                    {"/shouter", "shouter",
                     [this](Birth birth) { return spawn<Shouter>(std::move(birth), &heard); }}}));
    stage.run_for(0s);
  }

  void cue(const std::string& path, Cue cue = {}) {
    caf::anon_send(stage.context.directory.find(Address<Shouter::Handle>{path}), cue);
    stage.run_for(0s);
  }

  bool has_alarm() {
    return stage.context.directory.vitals("/shouter")->alarm.load() != Duration::max();
  }
};

BOOST_FIXTURE_TEST_SUITE(asking, Valley)

BOOST_AUTO_TEST_CASE(each_request_is_given_up_at_its_own_time_and_a_late_answer_is_ignored) {
  cue("/shouter", {1, 9s});
  cue("/shouter", {2, 3s});
  cue("/shouter", {3, 3s});
  stage.run_for(2s);
  BOOST_TEST(heard.empty());
  stage.run_for(2s);
  BOOST_TEST(heard == (std::vector{-2, -3}));
  cue("/cave");
  stage.run_for(1min);
  BOOST_TEST(heard == (std::vector{-2, -3, 1}));
}

BOOST_AUTO_TEST_CASE(a_crash_of_the_one_asked_ends_the_wait_at_once) {
  cue("/shouter", {1, 9s});
  stage.crash("/cave");
  stage.run_for(0s);
  BOOST_TEST(heard == std::vector{-1});
}

BOOST_AUTO_TEST_CASE(an_actor_at_rest_holds_no_timer_and_can_ask_again) {
  cue("/shouter", {1, 9s});
  BOOST_TEST(has_alarm());
  cue("/cave");
  BOOST_TEST(!has_alarm());
  cue("/shouter", {2, 1min});
  stage.run_for(2min);
  BOOST_TEST(heard == (std::vector{1, -2}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
