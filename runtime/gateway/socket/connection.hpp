#pragma once

#include <chrono>

#include "protocol/records/frame.hpp"
#include "runtime/gateway/socket/answer.hpp"
#include "runtime/gateway/socket/byte_queue.hpp"
#include "runtime/gateway/socket/socket_limits.hpp"

namespace troupe {

/// What one user's connections hold in sum.
struct UserLoad {
  size_t connections = 0;
  size_t bytes = 0;
};

/// One client's conversation on a non-blocking socket. It never waits: it says what it waits for,
/// and its owner calls `advance` then.
class Connection {
 public:
  using Clock = std::chrono::steady_clock;
  /// Each request that is handed on must come back through `answer`.
  using OnRequest = std::function<void(const Ticket&, api::Request)>;

  /// Borrows the socket, the load and the limits.
  Connection(uint64_t id, int socket, UserLoad& load, const SocketLimits& limits,
             OnRequest on_request);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  /// Sends and hands on what it can. If `readable`, it first takes in one block, and no more, so
  /// that a busy client cannot starve the others.
  void advance(bool readable);
  void answer(const Answer& answer);
  /// Refuses the whole connection. It stays open a moment, or else a client that is still writing
  /// would see a broken pipe instead of the reason.
  void refuse(const Refusal& refusal);
  /// Takes no more requests, and ends once the answers given so far are sent.
  void wind_down();

  bool awaits_input() const;
  bool awaits_room() const { return !output_.empty(); }
  std::optional<Clock::time_point> deadline() const;
  bool is_over() const;

 private:
  enum class Phase { serving, refused, winding_down, broken };

  void receive();
  void send();
  bool take_frames();
  bool take_frame();
  bool skip();
  std::optional<Refusal> objection_to(const FrameHeader& header) const;
  void hand_on(const FrameHeader& header, std::string_view body);
  void queue(std::string_view frame);
  bool is_saturated() const;
  bool would_overload(size_t more_bytes) const;
  void update_load();

  uint64_t id_;
  int socket_;
  UserLoad& load_;
  const SocketLimits& limits_;
  OnRequest on_request_;

  Phase phase_ = Phase::serving;
  ByteQueue input_;
  ByteQueue output_;
  bool input_ended_ = false;
  size_t bytes_to_skip_ = 0;  ///< The rest of a frame that was refused.
  size_t open_requests_ = 0;
  size_t open_request_bytes_ = 0;
  size_t bytes_in_load_ = 0;

  std::optional<Clock::time_point> frame_due_;
  std::optional<Clock::time_point> reading_due_;
  std::optional<Clock::time_point> end_due_;
};

}  // namespace troupe
