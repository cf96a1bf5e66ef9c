#include "runtime/link/actor/link_actor.hpp"

#include <utility>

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

class LinkActor : public LinkEnd {
 public:
  using Handle = LinkHandle;
  using LinkEnd::on;

  LinkActor(Birth birth, std::shared_ptr<Arrival> arrival, std::function<bool()> may_act)
      : LinkEnd{std::move(birth)}, arrival_{std::move(arrival)}, may_act_{std::move(may_act)} {}

  void on(Joined& joined) {
    const auto node = caf::actor_cast<NodeHandle>(joined.node);
    if (joined.session != session_) {
      return tell(node, SessionClosed{joined.session, "the node has ended that session"});
    }
    watch(node);
    send(letter::Opened{joined.session, std::move(joined.welcome)});
  }

  void on(ToNode& message) { may_act_() ? send(std::move(message)) : disconnect(lease_lost); }

  void on(SessionClosed& closed) {
    if (closed.session == session_) close_remote_session(std::move(closed.cause));
  }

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
            [&](FromNode& message) { tell(node_, std::move(message)); },
            [&](letter::Closed& closed) {
              if (closed.session == session_) close_local_session(std::move(closed.cause));
            },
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
    if (hello.session != session_) watch({});
    session_ = hello.session;
    tell(at::nodes(), Join{std::move(hello), handle()});
  }

  void watch(const NodeHandle& node) {
    if (node_) self().demonitor(node_.address());
    node_ = node;
    if (node_) self().monitor(node_);
  }

  void close_local_session(std::string cause) {
    if (session_) tell(node_, SessionClosed{*session_, std::move(cause)});
    session_.reset();
    watch({});
  }

  void close_remote_session(std::string cause) {
    if (session_) send(letter::Closed{*session_, std::move(cause)});
    session_.reset();
    watch({});
  }

  void on_down(const caf::down_msg& down) override {
    if (down.source == node_.address()) close_remote_session("the controller's node actor ended");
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
  std::optional<uint64_t> session_;  ///< Of the latest Hello, until it is closed.
  NodeHandle node_;                  ///< Null until that session is Joined.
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
