#include "runtime/gateway/socket/connection.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "protocol/records/codec.hpp"
#include "protocol/records/text.hpp"
#include "runtime/gateway/socket/request_weight.hpp"

namespace troupe {
namespace {

constexpr size_t block_bytes = size_t{64} << 10;

bool is_transient(int error) { return error == EAGAIN || error == EINTR; }

Refusal other_version(uint32_t version) {
  return {RefusalKind::invalid, "this daemon (Troupe " + std::string{product_version()} +
                                    ") speaks protocol version " +
                                    std::to_string(protocol_version) + ", not " +
                                    std::to_string(version) + "; use the troupe that came with it"};
}

Refusal too_many_parts() {
  return {RefusalKind::over_limit,
          "a request can have at most " + counted(most_request_values, "value") + " in " +
              counted(most_request_records, "record") + "; keep long lists in files"};
}

Refusal overloaded(size_t limit) {
  return {RefusalKind::over_limit, "your unanswered requests and unread answers would exceed " +
                                       size_text(limit) + "; let some of them finish first"};
}

}  // namespace

Connection::Connection(uint64_t id, int socket, UserLoad& load, const SocketLimits& limits,
                       OnRequest on_request)
    : id_{id}, socket_{socket}, load_{load}, limits_{limits}, on_request_{std::move(on_request)} {
  ++load_.connections;
}

Connection::~Connection() {
  --load_.connections;
  load_.bytes -= bytes_in_load_;
}

void Connection::advance(bool readable) {
  if (readable && awaits_input()) receive();
  do {
    send();
  } while (take_frames());
  update_load();

  // The client is not to blame for a frame that the daemon has stopped reading.
  if (!awaits_input() || (input_.empty() && bytes_to_skip_ == 0)) {
    frame_due_.reset();
  } else if (!frame_due_) {
    frame_due_ = Clock::now() + limits_.patience;
  }
  if (const auto due = deadline(); due && Clock::now() >= *due) phase_ = Phase::broken;
}

void Connection::answer(const Answer& answer) {
  --open_requests_;
  open_request_bytes_ -= answer.ticket.request_bytes;
  update_load();
  if (answer.is_expendable && would_overload(answer.frame.size())) {
    queue(response_frame(answer.ticket.request_id, overloaded(limits_.bytes_per_user)));
  } else {
    queue(answer.frame);
  }
}

void Connection::refuse(const Refusal& refusal) {
  queue(response_frame(0, refusal));
  input_.drop(input_.size());
  phase_ = Phase::refused;
  end_due_ = Clock::now() + limits_.farewell;
}

void Connection::wind_down() {
  phase_ = Phase::winding_down;
  end_due_ = Clock::now() + limits_.farewell;
}

bool Connection::awaits_input() const {
  if (input_ended_) return false;
  return phase_ == Phase::refused || (phase_ == Phase::serving && !is_saturated());
}

std::optional<Connection::Clock::time_point> Connection::deadline() const {
  std::optional<Clock::time_point> first;
  for (const auto& due : {frame_due_, reading_due_, end_due_}) {
    if (due && (!first || *due < *first)) first = due;
  }
  return first;
}

bool Connection::is_over() const {
  if (phase_ == Phase::broken) return true;
  if (!output_.empty()) return false;
  return phase_ == Phase::winding_down || (input_ended_ && open_requests_ == 0);
}

void Connection::receive() {
  std::array<char, block_bytes> block;
  const auto count = ::recv(socket_, block.data(), block.size(), 0);
  if (count < 0 && !is_transient(errno)) phase_ = Phase::broken;
  if (count == 0) input_ended_ = true;
  if (count > 0 && phase_ == Phase::serving) input_.append({block.data(), block.data() + count});
}

void Connection::send() {
  if (output_.empty()) return;
  const auto count = ::send(socket_, output_.view().data(), output_.size(), MSG_NOSIGNAL);
  if (count < 0 && !is_transient(errno)) phase_ = Phase::broken;
  if (count <= 0) return;
  output_.drop(count);
  reading_due_.reset();
  if (!output_.empty()) reading_due_ = Clock::now() + limits_.patience;
}

/// Whether it took any.
bool Connection::take_frames() {
  const auto before = input_.size();
  while (phase_ == Phase::serving && !is_saturated() && take_frame()) frame_due_.reset();
  return input_.size() != before;
}

/// Whether it is done with one more frame.
bool Connection::take_frame() {
  if (bytes_to_skip_ > 0) return skip();
  if (input_.size() < FrameHeader::size) return false;
  const auto header = FrameHeader::parse(input_.view());
  if (header.version != protocol_version) {
    refuse(other_version(header.version));
    return false;
  }
  const size_t frame_bytes = FrameHeader::size + header.body_bytes;
  update_load();
  if (const auto objection = objection_to(header)) {
    queue(response_frame(header.request_id, *objection));
    bytes_to_skip_ = frame_bytes;
    return skip();
  }
  if (input_.size() < frame_bytes) return false;
  hand_on(header, input_.view().substr(FrameHeader::size, header.body_bytes));
  input_.drop(frame_bytes);
  return true;
}

bool Connection::skip() {
  const auto count = std::min(bytes_to_skip_, input_.size());
  input_.drop(count);
  bytes_to_skip_ -= count;
  return bytes_to_skip_ == 0;
}

std::optional<Refusal> Connection::objection_to(const FrameHeader& header) const {
  if (header.body_bytes > limits::frame_bytes) {
    return Refusal{RefusalKind::over_limit, "the request takes " + size_text(header.body_bytes) +
                                                ", above the limit of " +
                                                size_text(limits::frame_bytes)};
  }
  const size_t frame_bytes = FrameHeader::size + header.body_bytes;
  if (would_overload(frame_bytes - std::min(frame_bytes, input_.size()))) {
    return overloaded(limits_.bytes_per_user);
  }
  return std::nullopt;
}

void Connection::hand_on(const FrameHeader& header, std::string_view body) {
  const auto weight = weight_of_request(body);
  if (!weight) return queue(response_frame(header.request_id, too_many_parts()));
  if (would_overload(*weight - body.size())) {
    return queue(response_frame(header.request_id, overloaded(limits_.bytes_per_user)));
  }
  api::Request request;
  try {
    request = parse_request(body);
  } catch (const DecodeError& error) {
    const auto message = "this daemon (Troupe " + std::string{product_version()} +
                         ") cannot read the request: " + printable(error.what());
    return queue(response_frame(header.request_id, Refusal{RefusalKind::invalid, message}));
  }
  ++open_requests_;
  open_request_bytes_ += *weight;
  on_request_({id_, header.request_id, *weight}, std::move(request));
}

void Connection::queue(std::string_view frame) {
  if (output_.empty()) reading_due_ = Clock::now() + limits_.patience;
  output_.append(frame);
  update_load();
}

bool Connection::is_saturated() const {
  return open_requests_ >= limits_.open_requests ||
         open_request_bytes_ >= limits_.open_request_bytes ||
         output_.size() >= limits_.unsent_bytes;
}

bool Connection::would_overload(size_t more_bytes) const {
  return load_.bytes + more_bytes > limits_.bytes_per_user;
}

void Connection::update_load() {
  load_.bytes -= bytes_in_load_;
  bytes_in_load_ = input_.size() + open_request_bytes_ + output_.size();
  load_.bytes += bytes_in_load_;
}

}  // namespace troupe
