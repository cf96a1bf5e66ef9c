#include <boost/test/unit_test.hpp>

#include "runtime/console/drawing/grid.hpp"
#include "runtime/console/model/output_tail.hpp"

namespace troupe::console {

BOOST_AUTO_TEST_CASE(wide_characters_take_two_cells_and_are_never_halved) {
  Grid grid{{6, 1}};
  BOOST_TEST(grid.write(0, 0, "日本e\u0301語", ink::plain) == 6);
  BOOST_TEST(grid.text() == "日本e\u0301\n");
  grid.write(1, 0, "ab", ink::plain);
  BOOST_TEST(grid.text() == " ab e\u0301\n");
  BOOST_TEST(fitted("日本語", 4) == "日… ");
}

BOOST_AUTO_TEST_CASE(an_answer_to_an_earlier_question_is_dropped) {
  Readings readings;
  const auto ask = [&](const char* variant) {
    return readings.ask_for({{"topic", api::Ping{}, variant}}, {});
  };
  const auto first = ask("a");
  BOOST_TEST(ask("b").empty());
  BOOST_TEST(ask("a").empty());
  BOOST_TEST(!readings.receive(first.front().ticket, api::Done{}));
  BOOST_TEST(ask("a").size() == 1);
}

BOOST_AUTO_TEST_CASE(the_end_of_a_long_output_takes_few_reads) {
  const Job job{.id = 1, .attempts{{.number = 1, .steps{{.node = "n1"}}}}};
  const std::string ending = "\n10%\r100%\r\na\tb\n";
  constexpr uint64_t mebibyte = 1 << 20;
  for (const uint64_t length : {uint64_t{100}, 2 * mebibyte + 3, 50'000 * mebibyte + 7}) {
    OutputTail tail;
    Readings readings;
    size_t reads = 0;
    for (;; ++reads) {
      const auto errands = readings.ask_for({*tail.follow(job, OutputStream::out)}, {});
      if (errands.empty()) break;
      const auto offset = std::min(std::get<api::ReadOutput>(errands[0].request).offset, length);
      std::string bytes(std::min(length - offset, mebibyte), 'x');
      const auto start = length - ending.size();
      for (auto at = std::max(offset, start); at < offset + bytes.size(); ++at) {
        bytes[at - offset] = ending[at - start];
      }
      tail.take(*readings.receive(errands[0].ticket, OutputChunk{std::move(bytes)}), readings);
    }
    BOOST_TEST(reads < 60);
    const auto lines = tail.lines(2);
    BOOST_TEST_REQUIRE(lines.size() == 2);
    BOOST_TEST(text_of(lines[0]) == "100%");
    BOOST_TEST(text_of(lines[1]) == "a       b");
  }
}

}  // namespace troupe::console
