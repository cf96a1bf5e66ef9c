#pragma once

#include "actors/core/actor.hpp"
#include "protocol/interfaces/catalogue.hpp"
#include "runtime/link/actor/wire.hpp"
#include "runtime/link/transport/channel.hpp"

namespace troupe::link {

/// What the actors at the two ends of a link have in common: a channel over a wire, watched for
/// silence, and questions in both directions.
class LinkEnd : public Actor {
 public:
  using Actor::Actor;

  void on(FromWire& message);
  void on(WireClosed& message);

 protected:
  /// The peer has sent something other than a reply.
  virtual void on_letter(Envelope& envelope) = 0;
  virtual void on_disconnect(const std::string& cause) = 0;
  /// For a question that cannot be put to the peer, or will not be answered.
  virtual Refusal out_of_reach() const = 0;

  void connect(TlsStream stream, Wire::Side side);
  /// Leads to `on_disconnect`, if it was connected.
  void disconnect(const std::string& cause);
  bool is_connected() const { return line_ != nullptr; }

  // Without a connection, these three do nothing, or reply `out_of_reach`.
  void send(Letter letter);
  void ask_peer(Letter question, Channel::OnReply on_reply);
  void ping();

  /// The way back to the peer that sent `question`. It leads nowhere once that connection has gone.
  Channel::OnReply way_back(const Envelope& question);
  /// Has `desk` answer the peer's call.
  void serve(letter::Call& call, const Address<DeskHandle>& desk, const Channel::OnReply& reply);
  /// For a letter that only the other end can take.
  void reject(const Envelope& envelope);

  void on_deadline(std::string_view name) override;
  void wind_down() override;
  StatusFields status() const override;

 private:
  struct Line {
    Line(LinkEnd& end, TlsStream stream, Wire::Side side);

    Wire wire;
    Channel channel;
    int64_t faults = 0;
  };

  Duration silence_limit() const;
  void arm_tick();
  void note_fault(const std::string& problem);

  std::unique_ptr<Line> line_;
};

}  // namespace troupe::link
