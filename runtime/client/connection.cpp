#include "runtime/client/connection.hpp"

#include <poll.h>

#include <cerrno>

#include "protocol/records/codec.hpp"
#include "protocol/records/frame.hpp"
#include "protocol/records/text.hpp"
#include "runtime/client/standard_streams.hpp"

namespace troupe::client {
namespace {

/// Enough for most responses, header and all, to take one read.
constexpr size_t least_read = 4096;

std::string daemon_in(const Home& home) { return "the daemon in " + home.path; }

}  // namespace

Connection::Connection(Home home)
    : home_{std::move(home)},
      socket_{clear_of_standard_streams(
          Fd{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)})} {
  if (!socket_) throw_errno("cannot open a socket");
  const SocketAddress address{home_};
  if (::connect(socket_.get(), address.get(), address.size()) == 0) return;
  switch (errno) {
    case ENOENT:
    case ENOTDIR:
    case ECONNREFUSED:
      throw NoDaemon{"no daemon serves " + home_.path +
                     "; start one with `troupe up`, or set TROUPE_HOME to a running cluster's"};
    case EAGAIN:
      throw Unanswered{daemon_in(home_) + " accepts no connections; see " + home_.log_file(),
                       false};
    case EACCES:
      throw std::runtime_error{"you may not use " + home_.socket() +
                               "; set TROUPE_HOME to a folder of your own and run `troupe up`"};
    default: throw_errno("cannot connect to " + home_.socket());
  }
}

uid_t Connection::listener() const {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(socket_.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
    throw_errno("cannot tell who listens on " + home_.socket());
  }
  return peer.uid;
}

api::Response Connection::exchange(const api::Request& request, Duration patience) {
  const auto frame = request_frame(++request_id_, request);
  if (frame.size() - FrameHeader::size > limits::frame_bytes) {
    return Refusal{RefusalKind::over_limit, "the request is larger than the limit of " +
                                                size_text(limits::frame_bytes) +
                                                "; keep bulky data in files"};
  }
  const Deadline deadline{patience};
  const bool sent = send(frame, deadline) == Transfer::done;
  // Read even if sending failed: a daemon that hangs up says why first.
  auto reply = receive(FrameHeader::size, deadline);
  if (reply == Transfer::done) {
    const auto header = FrameHeader::parse(received_);
    if (header.body_bytes > limits::frame_bytes ||
        (header.request_id != request_id_ && header.request_id != 0)) {
      throw std::runtime_error{"what listens on " + home_.socket() +
                               " does not speak Troupe's protocol; check TROUPE_HOME"};
    }
    reply = receive(FrameHeader::size + header.body_bytes, deadline);
  }
  if (reply == Transfer::done) return take_response();
  const auto cause = reply == Transfer::late ? " did not answer within " + to_text(patience)
                                             : " hung up without an answer";
  throw Unanswered{daemon_in(home_) + cause + "; see " + home_.log_file(), sent};
}

Connection::Transfer Connection::send(std::string_view bytes, Deadline deadline) {
  while (!bytes.empty()) {
    const auto count = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EAGAIN) {
      return Transfer::closed;
    } else if (!await_descriptor(socket_.get(), POLLOUT, deadline)) {
      return Transfer::late;
    }
  }
  return Transfer::done;
}

Connection::Transfer Connection::receive(size_t size, Deadline deadline) {
  for (size_t held = received_.size(); held < size; held = received_.size()) {
    if (!await_descriptor(socket_.get(), POLLIN, deadline)) return Transfer::late;
    received_.resize(std::max(size, least_read));
    const auto count = ::recv(socket_.get(), received_.data() + held, received_.size() - held, 0);
    if (count == 0 || (count < 0 && errno != EAGAIN)) return Transfer::closed;
    received_.resize(held + std::max<ssize_t>(count, 0));
  }
  return Transfer::done;
}

api::Response Connection::take_response() {
  const auto header = FrameHeader::parse(received_);
  try {
    auto response =
        parse_response(std::string_view{received_}.substr(FrameHeader::size, header.body_bytes));
    received_.erase(0, FrameHeader::size + header.body_bytes);
    return response;
  } catch (const DecodeError& error) {
    throw std::runtime_error{"cannot read the answer of " + daemon_in(home_) + " (protocol " +
                             std::to_string(header.version) + ", " + error.what() +
                             "); use the `troupe` that came with that daemon"};
  }
}

}  // namespace troupe::client
