#pragma once

#include <deque>
#include <functional>

#include "runtime/link/transport/envelope.hpp"

namespace troupe::link {

/// Room for the largest request that a daemon's socket takes, and its envelope.
inline constexpr size_t most_message_bytes = limits::frame_bytes + (size_t{1} << 20);

/// One end of a link, without its I/O. It keeps letters in order, and encodes each only when the
/// peer has credit for it, so a slow peer costs little memory and breaks no limit.
class Channel {
 public:
  /// How much may be on its way before the next letter waits.
  static constexpr size_t window_bytes = size_t{4} << 20;
  static constexpr size_t most_waiting = 100'000;
  static constexpr size_t most_questions = 65'536;
  static constexpr unsigned silent_ticks_allowed = 5;

  using OnReply = std::function<void(api::Response)>;
  struct Callbacks {
    std::function<void(std::string bytes)> transmit;
    /// A message was dropped. The link goes on.
    std::function<void(const std::string& problem)> on_fault;
  };

  explicit Channel(Callbacks callbacks) : callbacks_{std::move(callbacks)} {}

  void send(Letter letter);
  void ask(Letter question, OnReply on_reply);
  void reply(uint64_t question, api::Response response);
  void ping();
  /// Gives `refusal` to all who wait for a reply.
  void abandon(const Refusal& refusal);

  /// Empty if the message was only for the channel, or unreadable.
  std::optional<Envelope> receive(std::string_view bytes);

  /// Call it regularly, with the count of all bytes read, also of unfinished messages. False once
  /// the peer has been silent for too long. A pause of this process skips ticks, and blames nobody.
  [[nodiscard]] bool tick(uint64_t bytes_heard);

  size_t waiting() const { return waiting_.size(); }
  bool is_overwhelmed() const { return waiting_.size() > most_waiting; }

 private:
  struct NumberedPayload {
    uint64_t number = 0;
    std::shared_ptr<const Payload> payload;
  };

  void post(Envelope envelope);
  void pump();
  void transmit(std::string bytes);
  void send_receipt();
  void on_oversized(const Envelope& envelope, size_t bytes);
  void on_unreadable(std::string_view bytes, const std::string& cause);
  void settle(uint64_t question, api::Response response);
  void leave_out_known_payload(Envelope& envelope);
  void restore_payload(Envelope& envelope);

  Callbacks callbacks_;
  std::deque<Envelope> waiting_;
  std::map<uint64_t, OnReply> questions_;
  uint64_t last_question_ = 0;
  uint64_t sent_ = 0;
  uint64_t confirmed_ = 0;
  uint64_t received_ = 0;
  uint64_t receipted_ = 0;
  uint64_t heard_ = 0;
  unsigned silent_ticks_ = 0;
  unsigned mute_ticks_ = 0;
  NumberedPayload last_sent_;
  NumberedPayload last_received_;
};

}  // namespace troupe::link
