// `uplink` and `links/NODE`, over simulated sockets.

#include <utility>

#include "actors/core/session_relays.hpp"
#include "actors/core/spawn.hpp"
#include "runtime/simulation/daemon/stand_ins.hpp"

namespace troupe::simulation {
namespace {

struct FromLine {
  uint64_t connection = 0;
  Letter letter;
  TROUPE_MESSAGE(FromLine)
};

/// The node has dialled again, so its last connection is over.
struct Superseded {
  TROUPE_MESSAGE(Superseded)
};

class LineEnd : public Actor {
 public:
  using Actor::Actor;

  void on(FromLine& message) {
    if (!socket_ || message.connection != connections_) return;
    silent_ticks_ = 0;
    std::holds_alternative<letter::Hangup>(message.letter) ? disconnect("it was closed")
                                                           : on_letter(message.letter);
  }

 protected:
  virtual void on_letter(Letter& letter) = 0;
  virtual void on_disconnect(const std::string& cause) = 0;

  void connect(std::shared_ptr<Socket> socket) {
    socket_ = std::move(socket);
    socket_->listen([this, connection = ++connections_](Letter letter) {
      caf::anon_send(handle(), FromLine{connection, std::move(letter)});
    });
    silent_ticks_ = 0;
    arm_tick();
  }

  void disconnect(const std::string& cause) {
    if (!std::exchange(socket_, nullptr)) return;
    disarm(tick);
    log(LogLevel::info, "disconnected: " + cause);
    on_disconnect(cause);
  }

  void send(Letter letter) {
    if (socket_) socket_->send(std::move(letter));
  }

  // Silence is counted in ticks, so that a pause of this end adds next to nothing.
  void on_deadline(std::string_view) override {
    ++silent_ticks_ == ticks_allowed ? disconnect("the other side is silent") : arm_tick();
  }

  void wind_down() override {
    disconnect("the link's actor is stopping");
    quit();
  }

 private:
  static constexpr std::string_view tick = "tick";
  static constexpr unsigned ticks_allowed = 3;

  void arm_tick() { arm(tick, config()->timeouts.unresponsive / 2, Outlives::state); }

  std::shared_ptr<Socket> socket_;
  uint64_t connections_ = 0;
  unsigned silent_ticks_ = 0;
};

class LinkStandIn : public ControllerRelay<LineEnd, letter::Closed> {
 public:
  using Handle = Interface<Takes<Joined>, Takes<ToNode>, Takes<FromLine>, Takes<Superseded>>;
  using ControllerRelay::on;

  LinkStandIn(Birth birth, std::shared_ptr<Socket> socket)
      : ControllerRelay{std::move(birth)}, arrival_{std::move(socket)} {}

  void on(ToNode& message) { send(std::move(message)); }
  void on(Superseded&) { disconnect("the node has made a new connection"); }

 private:
  void start() override { arrival_ ? connect(std::move(arrival_)) : finish(); }

  void on_letter(Letter& letter) override {
    if (auto* hello = std::get_if<Hello>(&letter)) {
      hear(*hello);
    } else if (auto* closed = std::get_if<letter::Closed>(&letter)) {
      hear(*closed);
    } else {
      hear(std::get<FromNode>(letter));
    }
  }

  void send_opened(uint64_t session, Welcome welcome) override {
    send(letter::Opened{session, std::move(welcome), context().cluster.epoch});
  }

  void on_disconnect(const std::string& cause) override {
    close_local_session("its link dropped: " + cause);
    finish();
  }

  std::shared_ptr<Socket> arrival_;
};

class LinksStandIn : public Supervisor {
 public:
  using Handle = LinksHandle;

  explicit LinksStandIn(Birth birth)
      : Supervisor{std::move(birth), {.excess = RestartPolicy::Excess::persist}} {}

  // A node that is turned away dials again at once.
  void on(Dialled& dialled) {
    const Address<LinkStandIn::Handle> link{path() + '/' + dialled.node};
    if (has_child(link.path)) return tell(link, Superseded{});
    adopt({link.path, "link", [socket = std::move(dialled.socket)](Birth birth) mutable {
             return spawn<LinkStandIn>(std::move(birth), std::exchange(socket, nullptr));
           }});
  }
};

class UplinkStandIn : public NodeRelay<LineEnd, letter::Closed> {
 public:
  using Handle = Interface<Takes<Join>, Takes<FromNode>, Takes<FromLine>>;
  using NodeRelay::on;

  UplinkStandIn(Birth birth, const Whereabouts& here)
      : NodeRelay{std::move(birth), here.machine.name()}, here_{here} {}

 private:
  static constexpr std::string_view redial = "redial";

  void send_hello(Hello hello) override { send(std::move(hello)); }

  void start() override { on_deadline(redial); }

  void on_deadline(std::string_view name) override {
    if (name != redial) return LineEnd::on_deadline(name);
    const auto& controllers = here_.world.controllers();
    for (size_t left = controllers.size(); left > 0; --left) {
      auto socket =
          dial(here_.world.scene, here_.machine, *controllers[dials_++ % controllers.size()]);
      if (!socket) continue;
      connect(std::move(socket));
      return say_hello();
    }
    wait_to_dial();
  }

  void wait_to_dial() {
    const auto pause =
        backoff(std::chrono::milliseconds{20}, failures_++, config()->timeouts.heartbeat);
    arm(redial, here_.world.scene.dice.between(pause / 2, pause));
  }

  void on_letter(Letter& letter) override {
    if (auto* opened = std::get_if<letter::Opened>(&letter)) {
      if (!is_present(opened->session) || here_.daemon.is_dead) return;
      auto& latest = here_.machine.latest_epoch;
      if (here_.world.scene.is_fenced && opened->epoch < latest) {
        return disconnect("that controller has been replaced");
      }
      latest = opened->epoch;
      failures_ = 0;
      hear_opened(opened->session, std::move(opened->welcome));
    } else if (auto* closed = std::get_if<letter::Closed>(&letter)) {
      hear(*closed);
    } else if (auto& message = std::get<ToNode>(letter); !is_ignored(message)) {
      hear(message);
    }
  }

  bool is_ignored(const ToNode& message) const {
    const auto* order = std::get_if<Order>(&message.what);
    return order != nullptr && std::holds_alternative<order::Prepare>(order->what) &&
           here_.world.scene.now() < here_.machine.ignores_work_until;
  }

  void on_disconnect(const std::string& cause) override {
    if (is_open()) close_local_session("the link to the controller dropped: " + cause);
    if (!is_ending()) wait_to_dial();
  }

  Whereabouts here_;
  size_t dials_ = 0;
  unsigned failures_ = 0;
};

}  // namespace

ChildSpec uplink_stand_in(const Whereabouts& here) {
  return {at::uplink(here.machine.name()).path, "uplink",
          [here](Birth birth) { return spawn<UplinkStandIn>(std::move(birth), here); }};
}

ChildSpec links_stand_in() {
  return {links_address().path, "listener",
          [](Birth birth) { return spawn<LinksStandIn>(std::move(birth)); }};
}

}  // namespace troupe::simulation
