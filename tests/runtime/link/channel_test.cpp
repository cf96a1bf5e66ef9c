#include "runtime/link/transport/channel.hpp"

#include "fixture.hpp"
#include "protocol/records/codec.hpp"
#include "tests/support/property.hpp"

namespace troupe::test {
namespace {

struct ChannelEnd {
  size_t unsent_bytes() const {
    size_t bytes = 0;
    for (const auto& message : outbox) bytes += message.size();
    return bytes;
  }

  void deliver_to(ChannelEnd& other) {
    for (; !outbox.empty(); outbox.pop_front()) {
      other.heard += outbox.front().size();
      if (auto got = other.channel.receive(outbox.front())) other.inbox.push_back(std::move(*got));
    }
  }

  std::deque<std::string> outbox;
  std::vector<Envelope> inbox;
  std::vector<std::string> faults;
  uint64_t heard = 0;
  Channel channel{{[this](std::string bytes) { outbox.push_back(std::move(bytes)); },
                   [this](const std::string& problem) { faults.push_back(problem); }}};
};

struct TwoEnds {
  void settle() {
    while (!controller.outbox.empty() || !node.outbox.empty()) {
      controller.deliver_to(node);
      node.deliver_to(controller);
    }
  }

  void prepare(JobId job, std::string script) {
    const auto payload = std::make_shared<Payload>(Payload{std::move(script)});
    const auto spec = std::make_shared<LaunchSpec>(LaunchSpec{.payload = payload});
    controller.channel.send(ToNode{1, Order{{job, 1}, order::Prepare{spec}}});
  }

  const Order& order(size_t place) const {
    return std::get<Order>(std::get<ToNode>(node.inbox.at(place).letter).what);
  }
  const std::string& script(size_t place) const {
    return std::get<order::Prepare>(order(place).what).spec->payload->script;
  }

  void ask() {
    node.channel.ask(letter::Call{{}, api::ListNodes{}},
                     [this](api::Response response) { replies.push_back(std::move(response)); });
  }

  ChannelEnd controller;
  ChannelEnd node;
  std::vector<api::Response> replies;
};

/// As a later version might send it.
void rename_in(std::string& bytes, std::string_view word) { bytes.at(bytes.find(word)) = 'X'; }

BOOST_FIXTURE_TEST_SUITE(channel, TwoEnds)

BOOST_AUTO_TEST_CASE(large_letters_wait_for_credit_and_keep_their_order) {
  constexpr size_t size = size_t{12} << 20;
  for (JobId job = 0; job < 6; ++job) prepare(job, std::string(size, static_cast<char>('a' + job)));
  controller.channel.send(ToNode{1, Order{{6, 1}, order::Go{}}});
  BOOST_TEST(controller.unsent_bytes() < most_message_bytes);
  BOOST_TEST(controller.channel.waiting() == 6U);
  settle();
  BOOST_REQUIRE(node.inbox.size() == 7);
  for (JobId job = 0; job < 7; ++job) BOOST_TEST(order(job).attempt.job == job);
  BOOST_TEST((script(5) == std::string(size, 'f')));
}

BOOST_AUTO_TEST_CASE(a_repeated_script_travels_once) {
  const std::string same(100'000, 's');
  for (JobId job = 0; job < 10; ++job) prepare(job, same);
  prepare(10, "other");
  BOOST_TEST(controller.unsent_bytes() < 2 * same.size());
  settle();
  BOOST_TEST((script(0) == same && script(9) == same && script(10) == "other"));
}

BOOST_AUTO_TEST_CASE(a_job_never_gets_the_script_of_another) {
  prepare(1, "first");
  prepare(2, "second");
  rename_in(controller.outbox.back(), "Prepare");
  prepare(3, "second");
  settle();
  BOOST_TEST((node.inbox.size() == 1 && node.faults.size() == 2));
  BOOST_REQUIRE(controller.channel.tick(1));
  prepare(3, "second");
  settle();
  BOOST_TEST(script(1) == "second");
}

BOOST_AUTO_TEST_CASE(replies_find_their_questions) {
  ask();
  ask();
  ask();
  settle();
  controller.channel.reply(controller.inbox.at(1).question.value_or(0), api::Done{"second"});
  settle();
  node.channel.abandon({RefusalKind::unavailable, "gone"});
  BOOST_REQUIRE(replies.size() == 3);
  BOOST_TEST(std::get<api::Done>(replies[0]).note == "second");
  BOOST_TEST(std::get<Refusal>(replies[2]).message == "gone");
}

BOOST_AUTO_TEST_CASE(a_question_or_reply_that_cannot_cross_is_refused) {
  ask();
  rename_in(node.outbox.back(), "ListNodes");
  ask();
  ask();
  settle();
  controller.channel.reply(controller.inbox.at(0).question.value_or(0), api::Done{});
  rename_in(controller.outbox.back(), "Done");
  controller.channel.reply(controller.inbox.at(1).question.value_or(0),
                           OutputChunk{std::string(most_message_bytes, 'x')});
  settle();
  BOOST_REQUIRE(replies.size() == 3);
  BOOST_TEST(says(std::get<Refusal>(replies[0]).message, "XistNodes"));
  BOOST_TEST(says(std::get<Refusal>(replies[1]).message, "Xone"));
  BOOST_TEST((std::get<Refusal>(replies[2]).kind == RefusalKind::over_limit));
}

BOOST_AUTO_TEST_CASE(unreadable_messages_are_told_of_and_end_nothing) {
  BOOST_TEST(!node.channel.receive(""));
  BOOST_TEST(!node.channel.receive(encode(Envelope{letter::Opened{}})));
  BOOST_TEST(!node.channel.receive(encode(Envelope{ToNode{1, Order{{}, order::Prepare{}}}})));
  BOOST_TEST(node.faults.size() == 3U);
  prepare(1, "script");
  const auto whole = controller.outbox.back();
  check_property([&](size_t at, char other) {
    auto damaged = whole;
    damaged[at % damaged.size()] = other;
    (void)node.channel.receive(damaged);
  });
  BOOST_TEST(node.channel.receive(whole).has_value());
}

BOOST_AUTO_TEST_CASE(an_idle_peer_is_kept_and_a_silent_one_is_not) {
  for (int i = 0; i < 50; ++i) {
    BOOST_REQUIRE(controller.channel.tick(controller.heard));
    settle();
  }
  BOOST_REQUIRE(controller.channel.tick(++controller.heard));
  unsigned ticks = 1;
  while (controller.channel.tick(controller.heard)) ++ticks;
  BOOST_TEST(ticks == Channel::silent_ticks_allowed);
}

BOOST_AUTO_TEST_CASE(one_long_message_on_a_slow_line_is_not_silence) {
  prepare(1, "never finishes arriving");
  for (int i = 0; i < 50; ++i) {
    BOOST_REQUIRE(node.channel.tick(++node.heard));
    node.deliver_to(controller);
    BOOST_REQUIRE(controller.channel.tick(controller.heard));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
