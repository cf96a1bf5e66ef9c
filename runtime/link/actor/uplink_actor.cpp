#include "runtime/link/actor/uplink_actor.hpp"

#include <random>
#include <thread>
#include <utility>

#include "actors/core/session_relays.hpp"
#include "actors/core/spawn.hpp"
#include "runtime/link/actor/link_end.hpp"

namespace troupe::link {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view redial_deadline = "redial";
constexpr std::string_view refused_field = "refused";
constexpr std::string_view problem_field = "problem";

struct Dialled {
  std::shared_ptr<TlsStream> stream;  ///< Null if it failed.
  UplinkTrouble trouble;
  TROUPE_MESSAGE(Dialled)
};

/// An EntranceHandle, a ControllerEndHandle and a DeskHandle.
using UplinkHandle =
    Interface<Takes<Join>, Takes<FromNode>, Takes<SessionClosed>, Answers<RemoteCall>,
              Takes<Dialled>, Takes<FromWire>, Takes<WireClosed>>;

/// One round of the controllers' addresses, on a thread that ends with it.
class Dialling {
 public:
  Dialling(Dialer& dialer, const UplinkHandle& uplink)
      : thread_{[this, &dialer, uplink] { caf::anon_send(uplink, dial(dialer)); }} {}
  ~Dialling() { cancelled_.raise(); }

 private:
  Dialled dial(Dialer& dialer) const {
    try {
      return {std::make_shared<TlsStream>(dialer.connect(cancelled_))};
    } catch (const JoinError& error) {
      return {nullptr, {error.what(), error.is_lasting()}};
    } catch (const std::exception& error) {
      return {nullptr, {error.what()}};
    }
  }

  Alarm cancelled_;
  std::jthread thread_;
};

void add_address(NodeFacts& facts, const std::string& address) {
  if (address.empty()) return;
  auto& known = facts.attributes["address"];
  if ((',' + known + ',').find(',' + address + ',') != std::string::npos) return;
  known += (known.empty() ? "" : ",") + address;
}

class UplinkActor : public NodeRelay<LinkEnd, letter::Closed> {
 public:
  using Handle = UplinkHandle;
  using NodeRelay::on;

  UplinkActor(Birth birth, std::string node, std::shared_ptr<Dialer> dialer)
      : NodeRelay{std::move(birth), node}, node_{std::move(node)}, dialer_{std::move(dialer)} {}

  void on(RemoteCall& call, const Answer<api::Response>& answer) {
    ask_peer(letter::Call{std::move(call.user), std::move(call.request)}, answer);
  }

  void on(Dialled& dialled) {
    dialling_.reset();
    if (!dialled.stream) return wait_to_dial(std::move(dialled.trouble));
    own_address_ = local_address(dialled.stream->socket());
    log(LogLevel::info, "connected to the controller at " + peer_address(dialled.stream->socket()));
    connect(std::move(*dialled.stream), Wire::Side::node);
    trouble_ = {};
    enter("connected");
    publish_status();
    say_hello();
  }

 private:
  void start() override { dial(); }

  void dial() {
    enter("dialling");
    dialling_.emplace(*dialer_, caf::actor_cast<UplinkHandle>(handle()));
  }

  /// A controller that returns hears of each node within about a heartbeat, and not of all at once.
  void wait_to_dial(UplinkTrouble trouble) {
    if (trouble.cause != trouble_.cause) log(LogLevel::warning, trouble.cause);
    trouble_ = std::move(trouble);
    const Duration usual = dialer_->settings().has_standbys ? 1s : 5s;
    const auto longest = trouble_.is_lasting ? 10s : std::clamp<Duration>(heartbeat_, 200ms, usual);
    const auto pause = backoff(20ms, failures_++, longest).count();
    enter("waiting");
    arm(redial_deadline, Duration{std::uniform_int_distribution{pause / 2, pause}(jitter_)});
    publish_status();
  }

  void on_deadline(std::string_view name) override {
    name == redial_deadline ? dial() : LinkEnd::on_deadline(name);
  }

  void send_hello(Hello hello) override {
    add_address(hello.facts, own_address_);
    send(std::move(hello));
  }

  void on_letter(Envelope& envelope) override {
    std::visit(
        Overloaded{
            [&](letter::Opened& opened) { on_opened(opened); },
            [&](ToNode& message) { hear(message); },
            [&](letter::Closed& closed) { hear(closed); },
            [&](letter::Call& call) { serve(call, at::node_desk(node_), way_back(envelope)); },
            [&](OutputQuery& query) {
              relay(at::launcher(node_), FetchOutput{std::move(query)}, way_back(envelope));
            },
            [&](letter::Renewal& renewal) { keep(renewal.certificate); },
            [&](auto&) { reject(envelope); },
        },
        envelope.letter);
  }

  void on_opened(letter::Opened& opened) {
    if (!is_present(opened.session)) return;
    failures_ = 0;
    heartbeat_ = opened.welcome.config->timeouts.heartbeat;
    hear_opened(opened.session, std::move(opened.welcome));
  }

  void keep(const std::string& certificate) {
    try {
      dialer_->keep(certificate);
      log(LogLevel::info, "its certificate has been renewed");
    } catch (const std::runtime_error& error) {
      log(LogLevel::error, error.what());
    }
  }

  void on_disconnect(const std::string& cause) override {
    UplinkTrouble trouble{"the link to the controller dropped: " + cause};
    if (is_open()) {
      heartbeat_ = config()->timeouts.heartbeat;
      close_local_session(trouble.cause);
    }
    if (!is_ending()) wait_to_dial(std::move(trouble));
  }

  Refusal out_of_reach() const override {
    return {RefusalKind::unavailable,
            "the controller cannot be reached from " + node_ + ": " +
                (trouble_.cause.empty() ? "this daemon is still connecting" : trouble_.cause)};
  }

  StatusFields status() const override {
    auto fields = LinkEnd::status();
    if (trouble_.cause.empty()) return fields;
    fields.emplace(trouble_.is_lasting ? refused_field : problem_field, trouble_.cause);
    return fields;
  }

  std::string node_;
  std::shared_ptr<Dialer> dialer_;
  std::optional<Dialling> dialling_;
  UplinkTrouble trouble_;
  unsigned failures_ = 0;
  Duration heartbeat_ = 1s;  ///< A guess, until a controller has said.
  std::minstd_rand jitter_{std::random_device{}()};
  std::string own_address_;
};

}  // namespace

ChildSpec uplink_actor(const std::string& node, std::shared_ptr<Dialer> dialer) {
  return {at::uplink(node).path, "uplink", [node, dialer = std::move(dialer)](Birth birth) {
            return spawn<UplinkActor>(std::move(birth), node, dialer);
          }};
}

std::optional<UplinkTrouble> trouble_of(const Vitals& uplink) {
  const auto status = uplink.summary().status;
  for (const auto field : {refused_field, problem_field}) {
    const auto found = status.find(field);
    if (found == status.end()) continue;
    return UplinkTrouble{std::get<std::string>(found->second), field == refused_field};
  }
  return std::nullopt;
}

}  // namespace troupe::link
