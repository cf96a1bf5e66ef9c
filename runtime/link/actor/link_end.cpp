#include "runtime/link/actor/link_end.hpp"

#include <utility>

#include "protocol/records/idempotence.hpp"
#include "protocol/records/text.hpp"

namespace troupe::link {
namespace {

constexpr std::string_view tick_deadline = "tick";
/// TCP alone can stall for a second or two.
constexpr Duration shortest_silence_limit = std::chrono::seconds{3};
/// On one connection. Later ones are counted, and logged at the debug level.
constexpr int64_t faults_worth_a_warning = 10;

bool must_not_be_repeated(const Letter& question) {
  const auto* call = std::get_if<letter::Call>(&question);
  return call != nullptr && !api::is_idempotent(call->request);
}

}  // namespace

LinkEnd::Line::Line(LinkEnd& end, TlsStream stream, Wire::Side side)
    : wire{end.self().system(), std::move(stream), side, end.handle()},
      channel{{[this](std::string bytes) { wire.send(std::move(bytes)); },
               [&end](const std::string& problem) { end.note_fault(problem); }}} {}

void LinkEnd::on(FromWire& message) {
  if (!line_ || message.wire != line_->wire.id()) return;
  if (auto envelope = line_->channel.receive(message.bytes)) on_letter(*envelope);
}

void LinkEnd::on(WireClosed& message) {
  if (line_ && message.wire == line_->wire.id()) disconnect(message.cause);
}

void LinkEnd::connect(TlsStream stream, Wire::Side side) {
  line_ = std::make_unique<Line>(*this, std::move(stream), side);
  if (side == Wire::Side::node) ping();
  arm_tick();
}

void LinkEnd::disconnect(const std::string& cause) {
  const auto line = std::move(line_);
  if (!line) return;
  disarm(tick_deadline);
  on_disconnect(cause);
  line->channel.abandon(out_of_reach());
}

void LinkEnd::send(Letter letter) {
  if (line_) line_->channel.send(std::move(letter));
}

void LinkEnd::ask_peer(Letter question, Channel::OnReply on_reply) {
  if (!line_) return on_reply(out_of_reach());
  const bool only_once = must_not_be_repeated(question);
  line_->channel.ask(std::move(question), [this, only_once,
                                           on_reply = std::move(on_reply)](api::Response response) {
    if (line_ || !only_once) return on_reply(std::move(response));
    // Clients repeat what is refused as unavailable.
    on_reply(
        Refusal{RefusalKind::wrong_state,
                out_of_reach().message + "; it may have been done, so look before you repeat it"});
  });
}

void LinkEnd::ping() {
  if (line_) line_->channel.ping();
}

Channel::OnReply LinkEnd::way_back(const Envelope& question) {
  return [this, wire = line_->wire.id(), number = question.question](api::Response response) {
    if (number && line_ && line_->wire.id() == wire) {
      line_->channel.reply(*number, std::move(response));
    }
  };
}

void LinkEnd::serve(letter::Call& call, const Address<DeskHandle>& desk,
                    const Channel::OnReply& reply) {
  const auto cluster = config();
  const bool is_hooked =
      std::holds_alternative<api::Submit>(call.request) && !cluster->hooks.submit.empty();
  ask(
      desk, RemoteCall{std::move(call.user), std::move(call.request)},
      [reply](api::Response& response) { reply(std::move(response)); },
      [reply] { reply(restarting()); },
      2 * patience + (is_hooked ? cluster->timeouts.hook : Duration{}));
}

void LinkEnd::reject(const Envelope& envelope) {
  const auto kind = std::visit([](const auto& held) { return held.record_name; }, envelope.letter);
  const auto problem = "this end of the link takes no " + std::string{kind};
  note_fault(problem);
  way_back(envelope)(Refusal{RefusalKind::invalid, problem});
}

void LinkEnd::on_deadline(std::string_view name) {
  if (name != tick_deadline || !line_) return;
  if (!line_->channel.tick(line_->wire.bytes_heard())) {
    return disconnect("the other side has been silent for " + to_text(silence_limit()));
  }
  if (line_->channel.is_overwhelmed()) {
    return disconnect("the other side is " + counted(line_->channel.waiting(), "message") +
                      " behind");
  }
  arm_tick();
}

void LinkEnd::wind_down() {
  disconnect("the link's actor is stopping");
  quit();
}

StatusFields LinkEnd::status() const {
  if (!line_) return {};
  return {{"waiting", static_cast<int64_t>(line_->channel.waiting())}, {"dropped", line_->faults}};
}

Duration LinkEnd::silence_limit() const {
  return std::max(config()->timeouts.unresponsive, shortest_silence_limit);
}

void LinkEnd::arm_tick() {
  arm(tick_deadline, silence_limit() / Channel::silent_ticks_allowed, Outlives::state);
}

void LinkEnd::note_fault(const std::string& problem) {
  log(++line_->faults <= faults_worth_a_warning ? LogLevel::warning : LogLevel::debug, problem);
}

}  // namespace troupe::link
