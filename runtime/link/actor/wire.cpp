#include "runtime/link/actor/wire.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/io/basp_broker.hpp>
#include <caf/io/middleman.hpp>
#include <caf/io/network/default_multiplexer.hpp>
#include <caf/send.hpp>
#include <utility>

#include "runtime/link/actor/tls_scribe.hpp"

namespace troupe::link {
namespace {

/// BASP finds the published actor by a port, which need not be the real one.
constexpr uint16_t basp_port = 1;

struct Attach {
  caf::io::scribe_ptr scribe;
  Wire::Side side = Wire::Side::node;
  TROUPE_MESSAGE(Attach)
};

struct ToWire {
  std::string bytes;
  TROUPE_MESSAGE(ToWire)
};

struct HangUp {
  std::string cause;
  TROUPE_MESSAGE(HangUp)
};

/// The one actor that the peer talks to. It has a BASP broker to itself, so no node can route to
/// another through the controller, and nothing of an earlier connection is left in a routing table.
class WireEndpoint final : public caf::event_based_actor {
 public:
  WireEndpoint(caf::actor_config& config, caf::actor owner)
      : event_based_actor{config}, owner_{std::move(owner)} {}

 private:
  caf::behavior make_behavior() override {
    // CAF's defaults would answer with an error what it cannot read, and die of such an answer.
    set_default_handler([this](caf::scheduled_actor*, caf::message_view&) {
      pass_on({});
      return caf::result<caf::message>{caf::delegated<caf::message>{}};
    });
    set_error_handler([](caf::error&) {});
    return {
        [this](Attach& attach) { open(attach); },
        [this](ToWire& message) { transmit(std::move(message.bytes)); },
        [this](std::string& bytes) { pass_on(std::move(bytes)); },
        [this](HangUp& message) { hang_up(std::move(message.cause)); },
    };
  }

  void open(Attach& attach) {
    caf::actor_config on_network_thread{&system().middleman().backend()};
    broker_ = system().spawn_class<caf::io::basp_broker, caf::no_spawn_options>(on_network_thread);
    if (attach.side == Wire::Side::controller) {
      return caf::anon_send(broker_, caf::publish_atom::value, std::move(attach.scribe), basp_port,
                            caf::strong_actor_ptr{ctrl()}, std::set<std::string>{});
    }
    // The owner gives up on a silent peer.
    request(broker_, caf::infinite, caf::connect_atom::value, std::move(attach.scribe), basp_port)
        .then([this](caf::node_id&, caf::strong_actor_ptr& published,
                     std::set<std::string>&) { meet(published); },
              [this](caf::error&) { hang_up("the connection ended during CAF's handshake"); });
  }

  void meet(const caf::strong_actor_ptr& peer) {
    if (!peer || peer->node() == node()) return hang_up("CAF takes the other side for this one");
    peer_ = caf::actor_cast<caf::actor>(peer);
    for (auto& bytes : std::exchange(unsent_, {})) transmit(std::move(bytes));
  }

  void transmit(std::string bytes) {
    if (peer_) return send(peer_, std::move(bytes));
    unsent_.push_back(std::move(bytes));
  }

  void pass_on(std::string bytes) {
    const auto sender = current_sender();
    if (!sender) return;
    if (!peer_) meet(sender);
    if (sender.get() != caf::actor_cast<caf::actor_control_block*>(peer_)) return;
    caf::anon_send(owner_, FromWire{id(), std::move(bytes)});
  }

  void hang_up(std::string cause) {
    cause_ = std::move(cause);
    quit();
  }

  void on_exit() override {
    if (broker_) caf::anon_send_exit(broker_, caf::exit_reason::kill);
    caf::anon_send(owner_, WireClosed{id(), std::move(cause_)});
    owner_ = nullptr;
    broker_ = nullptr;
    peer_ = nullptr;
  }

  caf::actor owner_;
  caf::actor broker_;
  caf::actor peer_;
  std::vector<std::string> unsent_;
  std::string cause_ = "the other side ended the link's actor";
};

}  // namespace

void load_networking(caf::actor_system_config& config) {
  config.load<caf::io::middleman>();
  // Each would cost threads, and bodies are decoded by the link's actors anyway.
  config.set("middleman.workers", 0);
  config.set("middleman.attach-utility-actors", true);
}

void close_remote_services(caf::actor_system& system) {
  system.registry().erase(caf::atom("SpawnServ"));
  system.registry().erase(caf::atom("ConfigServ"));
}

Wire::Wire(caf::actor_system& system, TlsStream stream, Side side, caf::actor owner)
    : bytes_heard_{std::make_shared<std::atomic<uint64_t>>(0)},
      endpoint_{system.spawn<WireEndpoint>(std::move(owner))} {
  const auto on_close = [endpoint = endpoint_](std::string cause) {
    caf::anon_send(endpoint, HangUp{std::move(cause)});
  };
  caf::anon_send(endpoint_,
                 Attach{make_tls_scribe(system, std::move(stream), bytes_heard_, on_close), side});
}

Wire::~Wire() { caf::anon_send(endpoint_, HangUp{}); }

void Wire::send(std::string bytes) const { caf::anon_send(endpoint_, ToWire{std::move(bytes)}); }

}  // namespace troupe::link
