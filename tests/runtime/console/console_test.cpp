// The console without a terminal: keys and answers in, requests and pictures out.

#include "desk.hpp"
#include "protocol/records/text.hpp"
#include "tests/support/property.hpp"

#define CHECK_SHOWS(part) BOOST_TEST(shows(part), "no '" << (part) << "' in\n" << screen())

namespace troupe::test {

using namespace std::chrono_literals;
namespace key = console::key;

BOOST_FIXTURE_TEST_SUITE(the_console, ConsoleDesk)

BOOST_AUTO_TEST_CASE(opens_on_the_controllers_tree_with_nodes_a_key_away) {
  CHECK_SHOWS("├─ store");
  CHECK_SHOWS("▸ /agents/n1");
  BOOST_TEST(!shows("session"));
  type(U"n");
  CHECK_SHOWS("└─ session");
}

BOOST_AUTO_TEST_CASE(ranks_the_actors_of_all_daemons_together) {
  type(U"sss");
  CHECK_SHOWS("MAILBOX▾");
  const auto text = screen();
  BOOST_TEST(text.find("/controller/store") < text.find("/agents/n1/session"));
  BOOST_TEST(text.find("/agents/n1/session") < text.find("/controller/scheduler"));
}

BOOST_AUTO_TEST_CASE(shows_what_a_stuck_actor_is_handling) {
  actors[2] = {.path = "/controller/store",
               .mailbox = 41,
               .handling = "Commit",
               .handling_seconds = 9s,
               .overdue = true};
  type(U"f");
  BOOST_TEST(!shows("scheduler"));
  press(key::enter);
  CHECK_SHOWS("overdue: at Commit for 9s");
  CHECK_SHOWS("41");
}

BOOST_AUTO_TEST_CASE(marks_a_silent_node_and_asks_it_only_once) {
  add_node(frozen_node = "n2");
  for (int second = 0; second < 10; ++second) wait(1s);
  BOOST_TEST(unanswered == 1);
  CHECK_SHOWS("no answer");
  actors[2].state = "syncing";
  wait(1s);
  CHECK_SHOWS("syncing");
}

BOOST_AUTO_TEST_CASE(acts_on_the_job_that_it_asked_about) {
  type(U"2jc");
  CHECK_SHOWS("Really cancel job 2 of ada");
  type(U"n");
  BOOST_TEST(deeds.empty());
  type(U"c");
  job_count = 1;
  wait(5s);
  type(U"y");
  BOOST_TEST_REQUIRE(deeds.size() == 1);
  BOOST_TEST(std::get<api::Act>(deeds.front()).job.id == 2);
}

BOOST_AUTO_TEST_CASE(reads_one_page_of_a_long_queue_but_searches_all_of_it) {
  job_count = 4321;
  type(U"2");
  BOOST_TEST(job_pages == 1);
  for (const auto pressed : std::u32string_view{U"/SIM4320"}) machine.press(pressed);
  press(key::enter);
  CHECK_SHOWS("sim4320");
  CHECK_SHOWS("1 job");
  press(key::escape);
  type(U"S");
  CHECK_SHOWS("Job 4321");
}

BOOST_AUTO_TEST_CASE(draws_throughput_and_takes_a_restart_for_none) {
  type(U"5");
  metrics.jobs_ended["succeeded"] = 40;
  wait(2s);
  CHECK_SHOWS("20 jobs a second   peak 20");
  metrics = {};
  wait(1s);
  CHECK_SHOWS("0 jobs a second   peak 20");
  CHECK_SHOWS("_█_");
}

BOOST_AUTO_TEST_CASE(maps_many_nodes_by_their_signs) {
  for (int i = 2; i < 300; ++i) add_node('n' + std::to_string(i));
  add_node("n300", Liveness::unresponsive);
  type(U"3");
  wait(1s);
  CHECK_SHOWS("▁ ▁ !");
  CHECK_SHOWS("! no answer: 1");
}

BOOST_AUTO_TEST_CASE(any_keys_at_any_size_draw_only_text_and_change_nothing_unconfirmed) {
  const auto keys = std::u32string{U"12345jkgGsSftxcrhdlaeJ/? 日n"} +
                    std::u32string{key::enter, key::enter, key::escape,    key::left,
                                   key::right, key::tab,   key::page_down, key::backspace};
  check_property(
      [&] {
        ConsoleDesk desk;
        desk.job_name = "\x1b]0;x\a日本語e\u0301\n\xff" + std::string(200, 'w');
        for (const auto index : *rc::gen::container<std::vector<size_t>>(
                 25, rc::gen::resize(100, rc::gen::inRange<size_t>(0, keys.size())))) {
          desk.size = {*rc::gen::element<size_t>(1, 40, 41, 80, 101),
                       *rc::gen::element<size_t>(1, 8, 9, 24)};
          desk.type(keys.substr(index, 1));
          const auto lines = console::lines_of(desk.screen());
          RC_ASSERT(lines.size() == desk.size.height);
          for (const auto& line : lines) {
            RC_ASSERT(printable(line.front().text) == line.front().text);
            RC_ASSERT(console::columns_of(line) <= desk.size.width);
          }
        }
        RC_ASSERT(desk.deeds.empty());
      },
      40);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
