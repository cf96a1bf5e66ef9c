#include <algorithm>

#include <boost/test/unit_test.hpp>

#include "actors/core/spawn.hpp"
#include "runtime/simulation/stage.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;
using simulation::Stage;
using Lines = std::vector<std::string>;

struct Poke {
  std::string_view order;
  TROUPE_MESSAGE(Poke)
};

class Puppet : public Actor {
 public:
  using Handle = Interface<Takes<Poke>>;

  Puppet(const Birth& birth, Lines* diary)
      : Actor{birth}, diary_{*diary}, condemned_{birth.condemned} {}
  ~Puppet() override { diary_.push_back("stop " + path()); }

  void on(Poke& poke) {
    if (poke.order == "throw") throw std::runtime_error{"a bug"};
    if (poke.order == "finish") return finish();
    if (poke.order == "arm") return arm("bell", 1s);
    enter(poke.order);
  }

 private:
  void start() override { diary_.push_back((condemned_ ? "condemned " : "start ") + path()); }
  void on_deadline(std::string_view name) override { diary_.emplace_back(name); }

  Lines& diary_;
  bool condemned_;
};

struct Show {
  Lines diary;
  Stage stage;

  ChildSpec puppet(const std::string& path) {
    return {path, "puppet",
            [this](Birth birth) { return spawn<Puppet>(std::move(birth), &diary); }};
  }

  void open(RestartPolicy policy) {
    stage.start(supervisor("/", {},
                           {supervisor("/s", policy, {puppet("/a"), puppet("/b"), puppet("/c")})}));
    stage.run_for(0s);
    diary.clear();
  }

  void poke(const std::string& path, std::string_view order, Duration then = 500ms) {
    caf::anon_send(stage.context.directory.find(Address<Puppet::Handle>{path}), Poke{order});
    stage.run_for(then);
  }

  uint64_t restarts(const std::string& path) {
    return stage.context.directory.vitals(path)->restarts;
  }
};

BOOST_FIXTURE_TEST_SUITE(supervision, Show)

BOOST_AUTO_TEST_CASE(a_failure_restarts_that_child_alone_and_keeps_its_cause) {
  open({});
  poke("/b", "throw");
  BOOST_TEST(diary == (Lines{"stop /b", "start /b"}));
  BOOST_TEST(restarts("/b") == 1);
  BOOST_TEST(stage.context.directory.vitals("/b")->last_failure().cause == "a bug");
}

BOOST_AUTO_TEST_CASE(rest_for_one_takes_the_later_children_along) {
  open({.strategy = RestartPolicy::Strategy::rest_for_one});
  poke("/b", "throw");
  BOOST_TEST(diary.size() == 4);
  BOOST_TEST(diary.at(1) == "stop /c");
  BOOST_TEST(restarts("/a") == 0);
  BOOST_TEST(restarts("/c") == 1);
}

BOOST_AUTO_TEST_CASE(restarts_back_off) {
  open({.first_backoff = 1s, .longest_backoff = 1min});
  poke("/a", "throw", 1s);
  poke("/a", "throw", 1s);
  BOOST_TEST(restarts("/a") == 1);
  stage.run_for(1s);
  BOOST_TEST(restarts("/a") == 2);
}

BOOST_AUTO_TEST_CASE(too_many_failures_escalate) {
  open({.intensity = 2});
  for (int i = 0; i < 3; ++i) poke("/a", "throw");
  BOOST_TEST(restarts("/s") == 1);
  BOOST_TEST(std::ranges::count(diary, "start /c") == 1);
}

BOOST_AUTO_TEST_CASE(failures_far_apart_do_not) {
  open({.intensity = 2, .period = 10s});
  for (int i = 0; i < 6; ++i) poke("/a", "throw", 6s);
  BOOST_TEST(restarts("/s") == 0);
}

BOOST_AUTO_TEST_CASE(a_child_is_condemned_for_bugs_but_not_for_drills) {
  open({.excess = RestartPolicy::Excess::condemn, .intensity = 1});
  for (int i = 0; i < 5; ++i, stage.run_for(100ms)) stage.crash("/a");
  BOOST_TEST(diary.back() == "start /a");
  for (int i = 0; i < 2; ++i) poke("/a", "throw");
  BOOST_TEST(diary.back() == "condemned /a");
  BOOST_TEST(restarts("/b") == 0);
}

BOOST_AUTO_TEST_CASE(a_finished_child_is_not_restarted) {
  open({});
  poke("/a", "finish");
  BOOST_TEST(diary == Lines{"stop /a"});
  BOOST_TEST(!stage.context.directory.vitals("/a"));
}

BOOST_AUTO_TEST_CASE(shutdown_goes_in_reverse_and_leaves_nobody) {
  open({});
  BOOST_TEST(stage.stop());
  BOOST_TEST(diary == (Lines{"stop /c", "stop /b", "stop /a"}));
}

BOOST_AUTO_TEST_CASE(a_deadline_dies_with_its_state) {
  open({});
  poke("/a", "arm");
  poke("/a", "elsewhere", 1min);
  BOOST_TEST(diary.empty());
  poke("/a", "arm", 1min);
  BOOST_TEST(diary == Lines{"bell"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
