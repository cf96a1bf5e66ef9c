#include "runtime/link/actor/link_actor.hpp"

#include <utility>

#include "actors/core/session_relays.hpp"
#include "actors/core/spawn.hpp"
#include "config/diagnostic.hpp"
#include "runtime/link/actor/link_catalogue.hpp"
#include "runtime/link/actor/link_end.hpp"

namespace troupe::link {
namespace {

constexpr std::string_view renewal_deadline = "renewal";
constexpr const char* lease_lost = "this controller has lost the lease";
/// Certificates age by the wall clock, which may step.
constexpr Duration longest_renewal_wait = std::chrono::hours{1};
constexpr Duration shortest_renewal_wait = std::chrono::milliseconds{200};

class LinkActor : public ControllerRelay<LinkEnd, letter::Closed> {
 public:
  using Handle = LinkHandle;
  using ControllerRelay::on;

  LinkActor(Birth birth, std::shared_ptr<Arrival> arrival, std::function<bool()> may_act)
      : ControllerRelay{std::move(birth)},
        arrival_{std::move(arrival)},
        may_act_{std::move(may_act)} {}

  void on(ToNode& message) { may_act_() ? send(std::move(message)) : disconnect(lease_lost); }

  void on(FetchOutput& fetch, const Answer<FetchOutput::Answer>& answer) {
    ask_peer(std::move(fetch.query), [answer](api::Response response) {
      if (auto* chunk = std::get_if<OutputChunk>(&response)) return answer(std::move(*chunk));
      if (auto* refusal = std::get_if<Refusal>(&response)) return answer(std::move(*refusal));
      answer(
          Refusal{RefusalKind::invalid, "the node has answered with something else than output"});
    });
  }

  void on(RemoteCall& call, const Answer<api::Response>& answer) {
    ask_peer(letter::Call{std::move(call.user), std::move(call.request)}, answer);
  }

  void on(CutLink& cut) { disconnect(cut.cause); }
  void on(TestLink&) { ping(); }

 private:
  void start() override {
    const auto arrival = std::move(arrival_);
    // A restart finds no connection. The node makes a new one.
    if (!arrival) return finish();
    name_ = arrival->greeting.node;
    address_ = arrival->address;
    certificate_ = arrival->certificate;
    connect(std::move(arrival->stream), Wire::Side::controller);
    enter("connected");
    log(LogLevel::info, "connected from " + address_);
    await_renewal();
  }

  void on_letter(Envelope& envelope) override {
    if (!may_act_()) return disconnect(lease_lost);
    std::visit(
        Overloaded{
            [&](Hello& hello) { on_hello(hello); },
            [&](FromNode& message) { hear(message); },
            [&](letter::Closed& closed) { hear(closed); },
            [&](letter::Call& call) { serve(call, at::controller_desk(), way_back(envelope)); },
            [&](auto&) { reject(envelope); },
        },
        envelope.letter);
  }

  void on_hello(Hello& hello) {
    if (hello.facts.name != name_) {
      return disconnect("its certificate is for " + name_ + ", but it asked to join as " +
                        config::in_quotes(hello.facts.name));
    }
    hear(hello);
  }

  void send_opened(uint64_t session, Welcome welcome) override {
    send(letter::Opened{session, std::move(welcome)});
  }

  void on_disconnect(const std::string& cause) override {
    log(LogLevel::info, "disconnected: " + cause);
    close_local_session("its link dropped: " + cause);
    tell(registrar_address(), LinkEnded{name_, certificate_.key_fingerprint()});
    finish();
  }

  Refusal out_of_reach() const override {
    return {RefusalKind::unavailable, "the link to the node " + name_ + " has dropped"};
  }

  void await_renewal() {
    arm(renewal_deadline,
        std::clamp(certificate_.renewal_at() - now(), shortest_renewal_wait, longest_renewal_wait));
    publish_status();
  }

  void on_deadline(std::string_view name) override {
    if (name != renewal_deadline) return LinkEnd::on_deadline(name);
    ask(
        registrar_address(), Vouch{name_, certificate_, true},
        [this](Verdict& verdict) {
          if (!verdict.refusal.empty()) return disconnect(verdict.refusal);
          if (!verdict.certificate.empty()) {
            certificate_ = Certificate::from_pem(verdict.certificate);
            send(letter::Renewal{std::move(verdict.certificate)});
          }
          await_renewal();
        },
        [this] { await_renewal(); });
  }

  StatusFields status() const override {
    auto fields = LinkEnd::status();
    if (!is_connected()) return fields;
    fields["address"] = address_;
    fields["certificate_expires"] = to_text(certificate_.expires_at());
    return fields;
  }

  std::shared_ptr<Arrival> arrival_;
  std::function<bool()> may_act_;
  std::string name_;
  std::string address_;
  Certificate certificate_;
};

}  // namespace

ChildSpec link_actor(const std::shared_ptr<Arrival>& arrival,
                     const std::function<bool()>& may_act) {
  return {link_address(arrival->greeting.node).path, "link",
          [unused = arrival, may_act](Birth birth) mutable {
            return spawn<LinkActor>(std::move(birth), std::exchange(unused, nullptr), may_act);
          }};
}

}  // namespace troupe::link
