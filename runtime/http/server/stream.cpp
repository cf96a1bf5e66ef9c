#include "runtime/http/server/stream.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

namespace troupe::http {
namespace {

using Piece = std::array<char, size_t{16} << 10>;

}  // namespace

Stream::Stream(int socket) : socket_{socket}, session_{nullptr, SSL_free} {}

bool Stream::secure(SSL_CTX& context, Deadline deadline) {
  char first = 0;
  if (!client::await_descriptor(socket_, POLLIN, deadline) ||
      ::recv(socket_, &first, 1, MSG_PEEK) != 1) {
    throw Gone{};
  }
  if (first != SSL3_RT_HANDSHAKE) return false;
  session_.reset(SSL_new(&context));
  if (!session_ || SSL_set_fd(session_.get(), socket_) != 1) throw Gone{};
  for (int result = 0; (result = SSL_accept(session_.get())) != 1;) {
    if (!await_progress(result, POLLIN, deadline)) throw Gone{};
  }
  return true;
}

bool Stream::read(std::string& into, Deadline deadline) {
  Piece piece;
  while (!deadline.has_passed()) {
    const long count = session_ ? SSL_read(session_.get(), piece.data(), sizeof piece)
                                : ::recv(socket_, piece.data(), piece.size(), 0);
    if (count > 0) {
      into.append(piece.data(), count);
      return true;
    }
    await_progress(count, POLLIN, deadline);
  }
  return false;
}

void Stream::write(std::string_view bytes, Deadline deadline) {
  while (!bytes.empty()) {
    const long count = session_
                           ? SSL_write(session_.get(), bytes.data(), static_cast<int>(bytes.size()))
                           : ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count > 0) {
      bytes.remove_prefix(count);
    } else if (!await_progress(count, POLLOUT, deadline)) {
      // What the kernel still holds for this reader goes with the connection.
      const linger at_once{1, 0};
      ::setsockopt(socket_, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
      throw Gone{};
    }
  }
}

bool Stream::await_progress(long result, short plain_events, Deadline deadline) const {
  if (!session_) {
    if (result == 0 || (errno != EAGAIN && errno != EINTR)) throw Gone{};
    return client::await_descriptor(socket_, plain_events, deadline);
  }
  const int error = SSL_get_error(session_.get(), static_cast<int>(result));
  ERR_clear_error();
  if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) throw Gone{};
  return client::await_descriptor(socket_, error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT,
                                  deadline);
}

bool Stream::await(int fd, Deadline deadline) const {
  std::array<pollfd, 2> watched{{{fd, POLLIN, 0}, {socket_, 0, 0}}};
  while (!deadline.has_passed()) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline.remaining());
    if (::poll(watched.data(), watched.size(), static_cast<int>(left.count())) <= 0) continue;
    if (watched[1].revents != 0) throw Gone{};
    return true;
  }
  return false;
}

bool Stream::has_hung_up() const {
  pollfd watched{socket_, POLLRDHUP, 0};
  return ::poll(&watched, 1, 0) > 0;
}

// Closing with input unread would reset the connection, and take the last answer with it.
void Stream::finish(Deadline deadline) {
  if (session_) SSL_shutdown(session_.get());
  ::shutdown(socket_, SHUT_WR);
  Piece piece;
  while (!deadline.has_passed() && client::await_descriptor(socket_, POLLIN, deadline) &&
         ::recv(socket_, piece.data(), piece.size(), 0) > 0) {
  }
}

}  // namespace troupe::http
