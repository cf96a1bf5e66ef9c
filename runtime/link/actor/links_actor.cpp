#include "runtime/link/actor/links_actor.hpp"

#include <utility>

#include "actors/core/spawn.hpp"
#include "config/diagnostic.hpp"
#include "protocol/records/text.hpp"
#include "runtime/link/actor/link_actor.hpp"
#include "runtime/link/actor/link_catalogue.hpp"

namespace troupe::link {
namespace {

constexpr std::string_view quiet_deadline = "quiet";
/// Anyone can connect, and must not be able to fill the log.
constexpr Duration warning_period = std::chrono::minutes{1};
constexpr int64_t warnings_in_a_period = 10;

class LinksActor : public Supervisor {
 public:
  using Handle = LinksHandle;

  LinksActor(Birth birth, std::shared_ptr<const Fd> socket, TlsContext tls,
             std::function<bool()> may_act)
      : Supervisor{std::move(birth), {.excess = RestartPolicy::Excess::persist}},
        socket_{std::move(socket)},
        tls_{std::move(tls)},
        may_act_{std::move(may_act)} {}

  void on(Arrived& message) {
    const auto arrival = std::move(message.arrival);
    auto& greeting = arrival->greeting;
    if (auto fault = version_fault(greeting.version, protocol_version)) {
      answer(*arrival, {.refusal = std::move(*fault), .is_lasting = true});
      return;
    }
    const auto busy = [this, arrival] { answer(*arrival, {.refusal = restarting().message}); };
    if (greeting.token.empty()) {
      return ask(
          registrar_address(), Vouch{greeting.node, arrival->certificate},
          [this, arrival](Verdict& verdict) { admit(arrival, std::move(verdict)); }, busy);
    }
    ask(
        registrar_address(), Enrol{greeting.node, std::move(greeting.token), arrival->certificate},
        [this, arrival](Verdict& verdict) {
          if (!answer(*arrival, verdict)) return;
          log(LogLevel::info, "enrolled " + arrival->greeting.node + " from " + arrival->address);
        },
        busy);
  }

  void on(TurnedAway& message) {
    note_refusal("dropped a connection from " + message.address + ": " + message.cause);
  }

  void on(CutLink& cut) {
    const auto address = link_address(cut.node);
    const auto found = peers_.find(address.path);
    if (found == peers_.end()) return;
    found->second.successor = nullptr;
    tell(address, std::move(cut));
  }

 private:
  struct Peer {
    std::string instance;
    /// The same daemon's next connection, until the last one's actor has ended.
    std::shared_ptr<Arrival> successor;
  };

  void start() override {
    const auto self = caf::actor_cast<LinksHandle>(handle());
    const auto on_arrival = [self](Arrival arrival) {
      caf::anon_send(self, Arrived{std::make_shared<Arrival>(std::move(arrival))});
    };
    const auto on_drop = [self](const std::string& address, const std::string& cause) {
      caf::anon_send(self, TurnedAway{address, cause});
    };
    listener_.emplace(socket_->get(), tls_, Listener::Callbacks{on_arrival, on_drop});
    enter("listening");
    publish_status();
  }

  void admit(const std::shared_ptr<Arrival>& arrival, Verdict verdict) {
    const auto& greeting = arrival->greeting;
    const auto address = link_address(greeting.node);
    const auto present = peers_.find(address.path);
    if (verdict.refusal.empty() && present != peers_.end() &&
        present->second.instance != greeting.instance) {
      // If that daemon is dead, its link soon goes. If it is not, two must not take turns as one.
      tell(address, TestLink{});
      verdict.refusal =
          "another daemon is connected as " + greeting.node +
          "; if this home is a copy, remove its identity file and give another --name";
    }
    if (!answer(*arrival, std::move(verdict))) return;
    if (present == peers_.end()) return open_link(arrival);
    present->second.successor = arrival;
    tell(address, CutLink{greeting.node, "the node has made a new connection"});
  }

  /// Whether the verdict is favourable, and on its way.
  bool answer(Arrival& arrival, Verdict verdict) {
    verdict.epoch = context().cluster.epoch;
    if (!may_act_()) verdict = {.refusal = "it has lost the lease"};
    auto problem = verdict.refusal;
    try {
      send_verdict(arrival.stream, verdict);
    } catch (const std::runtime_error& error) {
      if (problem.empty()) problem = error.what();
    }
    if (problem.empty()) return true;
    note_refusal("refused " + config::in_quotes(arrival.greeting.node) + " from " +
                 arrival.address + ": " + problem);
    return false;
  }

  void open_link(const std::shared_ptr<Arrival>& arrival) {
    auto child = link_actor(arrival, may_act_);
    peers_[child.path] = {arrival->greeting.instance};
    adopt(std::move(child));
    publish_status();
  }

  void on_child_finished(const std::string& path) override {
    const auto peer = peers_.extract(path);
    if (peer.mapped().successor) open_link(peer.mapped().successor);
    publish_status();
  }

  void note_refusal(const std::string& text) {
    ++refusals_;
    if (recent_refusals_++ == 0) arm(quiet_deadline, warning_period);
    log(recent_refusals_ <= warnings_in_a_period ? LogLevel::warning : LogLevel::debug, text);
    publish_status();
  }

  void on_deadline(std::string_view name) override {
    if (name != quiet_deadline) return Supervisor::on_deadline(name);
    const auto untold = std::exchange(recent_refusals_, 0) - warnings_in_a_period;
    if (untold <= 0) return;
    log(LogLevel::warning,
        "turned away " + counted(untold, "more connection") + " in " + to_text(warning_period));
  }

  void wind_down() override {
    listener_.reset();
    Supervisor::wind_down();
  }

  StatusFields status() const override {
    return {{"links", std::ssize(peers_)}, {"turned_away", refusals_}};
  }

  std::shared_ptr<const Fd> socket_;
  TlsContext tls_;
  std::function<bool()> may_act_;
  std::optional<Listener> listener_;
  std::map<std::string, Peer> peers_;  ///< By the path of the link's actor.
  int64_t refusals_ = 0;
  int64_t recent_refusals_ = 0;
};

}  // namespace

ChildSpec links_actor(std::shared_ptr<const Fd> socket, TlsContext tls,
                      std::function<bool()> may_act) {
  return {links_address().path, "listener",
          [socket = std::move(socket), tls = std::move(tls), may_act = std::move(may_act)](
              Birth birth) { return spawn<LinksActor>(std::move(birth), socket, tls, may_act); }};
}

}  // namespace troupe::link
