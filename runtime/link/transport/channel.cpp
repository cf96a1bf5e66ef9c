#include "runtime/link/transport/channel.hpp"

#include <algorithm>
#include <utility>

#include "protocol/records/codec.hpp"
#include "protocol/records/text.hpp"

namespace troupe::link {
namespace {

/// Heartbeats usually come sooner, so that an idle link carries nothing else.
constexpr unsigned quiet_ticks = 2;

/// What can still be read of an envelope whose letter cannot.
struct Heading {
  std::optional<uint64_t> question;
  std::optional<uint64_t> answers;
  TROUPE_RECORD(Heading, question, answers)
};

order::Prepare* prepare_in(Letter& letter) {
  auto* message = std::get_if<ToNode>(&letter);
  auto* order = message != nullptr ? std::get_if<Order>(&message->what) : nullptr;
  return order != nullptr ? std::get_if<order::Prepare>(&order->what) : nullptr;
}

const Welcome* welcome_in(const Letter& letter) {
  if (const auto* opened = std::get_if<letter::Opened>(&letter)) return &opened->welcome;
  const auto* message = std::get_if<ToNode>(&letter);
  return message != nullptr ? std::get_if<Welcome>(&message->what) : nullptr;
}

/// Actors follow these pointers without looking.
void check_whole(Letter& letter) {
  const auto* prepare = prepare_in(letter);
  if (prepare != nullptr && !prepare->spec) throw DecodeError{"a Prepare lacks its job"};
  const auto* welcome = welcome_in(letter);
  if (welcome != nullptr && !welcome->config) throw DecodeError{"a Welcome lacks its config"};
}

void set_payload(order::Prepare& prepare, std::shared_ptr<const Payload> payload) {
  auto spec = std::make_shared<LaunchSpec>(*prepare.spec);
  spec->payload = std::move(payload);
  prepare.spec = std::move(spec);
}

bool are_alike(const Payload& one, const Payload& other) {
  return &one == &other || (one.script == other.script && one.environment == other.environment &&
                            encode(one.tasks) == encode(other.tasks));
}

}  // namespace

void Channel::send(Letter letter) { post({std::move(letter)}); }

void Channel::ask(Letter question, OnReply on_reply) {
  if (questions_.size() >= most_questions) {
    return on_reply(Refusal{RefusalKind::unavailable, "too many requests wait on the link"});
  }
  questions_.emplace(++last_question_, std::move(on_reply));
  post({.letter = std::move(question), .question = last_question_});
}

void Channel::reply(uint64_t question, api::Response response) {
  post({.letter = letter::Reply{std::move(response)}, .answers = question});
}

// Pings and receipts need no credit, or two full windows would wait for each other.
void Channel::ping() { transmit(encode(Envelope{letter::Ping{}})); }

void Channel::send_receipt() {
  receipted_ = received_;
  transmit(encode(Envelope{letter::Receipt{received_}}));
}

void Channel::abandon(const Refusal& refusal) {
  for (const auto& [number, on_reply] : std::exchange(questions_, {})) on_reply(refusal);
}

void Channel::post(Envelope envelope) {
  waiting_.push_back(std::move(envelope));
  pump();
}

void Channel::pump() {
  while (!waiting_.empty() && sent_ - confirmed_ < window_bytes) {
    auto envelope = std::move(waiting_.front());
    waiting_.pop_front();
    leave_out_known_payload(envelope);
    auto bytes = encode(envelope);
    if (bytes.size() > most_message_bytes) {
      on_oversized(envelope, bytes.size());
    } else {
      transmit(std::move(bytes));
    }
  }
}

void Channel::transmit(std::string bytes) {
  sent_ += bytes.size();
  mute_ticks_ = 0;
  callbacks_.transmit(std::move(bytes));
}

void Channel::on_oversized(const Envelope& envelope, size_t bytes) {
  const Refusal refusal{RefusalKind::over_limit, "a message of " + size_text(bytes) +
                                                     " cannot cross the link, whose limit is " +
                                                     size_text(most_message_bytes)};
  callbacks_.on_fault(refusal.message);
  last_sent_.payload = nullptr;
  if (envelope.question) settle(*envelope.question, refusal);
  if (envelope.answers) {
    waiting_.push_front({.letter = letter::Reply{refusal}, .answers = envelope.answers});
  }
}

std::optional<Envelope> Channel::receive(std::string_view bytes) {
  received_ += bytes.size();
  if (received_ - receipted_ >= window_bytes / 4) send_receipt();
  Envelope envelope;
  try {
    envelope = decode<Envelope>(bytes);
    check_whole(envelope.letter);
    restore_payload(envelope);
  } catch (const DecodeError& error) {
    on_unreadable(bytes, error.what());
    return std::nullopt;
  }
  if (std::holds_alternative<letter::Ping>(envelope.letter)) {
    send_receipt();
  } else if (const auto* receipt = std::get_if<letter::Receipt>(&envelope.letter)) {
    confirmed_ = std::clamp(receipt->bytes, confirmed_, sent_);
    pump();
  } else if (auto* reply = std::get_if<letter::Reply>(&envelope.letter)) {
    settle(envelope.answers.value_or(0), std::move(reply->response));
  } else {
    return envelope;
  }
  return std::nullopt;
}

void Channel::on_unreadable(std::string_view bytes, const std::string& cause) {
  callbacks_.on_fault("dropped a message that it cannot read: " + cause);
  Heading heading;
  try {
    heading = decode<Heading>(bytes);
  } catch (const DecodeError&) {
    return;
  }
  const Refusal refusal{RefusalKind::invalid,
                        "the controller and the node do not understand each other on this (" +
                            cause + "); give both the same version of Troupe"};
  if (heading.question) reply(*heading.question, refusal);
  if (heading.answers) settle(*heading.answers, refusal);
}

void Channel::settle(uint64_t question, api::Response response) {
  if (const auto asked = questions_.extract(question)) asked.mapped()(std::move(response));
}

void Channel::leave_out_known_payload(Envelope& envelope) {
  auto* prepare = prepare_in(envelope.letter);
  if (prepare == nullptr || !prepare->spec || !prepare->spec->payload) return;
  const auto payload = prepare->spec->payload;
  if (last_sent_.payload && are_alike(*last_sent_.payload, *payload)) {
    set_payload(*prepare, nullptr);
  } else {
    last_sent_ = {last_sent_.number + 1, payload};
  }
  envelope.payload = last_sent_.number;
}

void Channel::restore_payload(Envelope& envelope) {
  auto* prepare = prepare_in(envelope.letter);
  if (prepare == nullptr || !envelope.payload) return;
  if (prepare->spec->payload) {
    last_received_ = {*envelope.payload, prepare->spec->payload};
  } else if (last_received_.payload && last_received_.number == *envelope.payload) {
    set_payload(*prepare, last_received_.payload);
  } else {
    throw DecodeError{"its script was in an earlier message that could not be read"};
  }
}

bool Channel::tick(uint64_t bytes_heard) {
  // A script is not worth holding for long, and a peer that has missed one gets it again.
  if (waiting_.empty()) last_sent_.payload = nullptr;
  silent_ticks_ = std::exchange(heard_, bytes_heard) == bytes_heard ? silent_ticks_ + 1 : 0;
  if (silent_ticks_ >= silent_ticks_allowed) return false;
  if (silent_ticks_ >= quiet_ticks) {
    ping();
  } else if (++mute_ticks_ > quiet_ticks) {
    // The peer's own ping may be stuck behind a long message.
    send_receipt();
  }
  return true;
}

}  // namespace troupe::link
