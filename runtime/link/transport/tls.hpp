#pragma once

// TLS 1.3 in which both sides show a certificate and prove that they hold its key. Whether the
// certificate is any good is judged afterwards, so that a refusal can say why.

#include <span>

#include "runtime/link/trust/certificate.hpp"
#include "runtime/posix/fd.hpp"

namespace troupe::link {

class TlsContext {
 public:
  /// It shows `authority` too, since a token holds only its fingerprint.
  static TlsContext for_controller(const Credentials& own, const Certificate& authority);
  static TlsContext for_node(const Credentials& own);

 private:
  friend class TlsStream;
  TlsContext(const Credentials& own, bool accepts);

  std::shared_ptr<SSL_CTX> context_;
  bool accepts_;
};

/// Never blocks. Throws std::runtime_error once the connection is closed or broken. SIGPIPE must be
/// ignored.
class TlsStream {
 public:
  TlsStream(const TlsContext& context, Fd socket);

  // Each gives false or zero if it must be repeated, as it was, once the socket is `awaited()`.
  bool shake_hands();
  size_t read(std::span<char> into);
  size_t write(std::string_view bytes);
  short awaited() const { return awaited_; }
  /// Whether there is more to read than the socket shows.
  bool has_buffered_input() const;

  Certificate peer() const;
  /// Whether the peer is a controller under the authority with this fingerprint.
  bool peer_is_controller_under(const std::string& authority) const;

  int socket() const { return fd_; }
  /// Leaves it to the caller to close the socket, and goes on using it.
  int release_socket() { return owned_.release(); }

 private:
  bool has_succeeded(int result);

  int fd_;
  Fd owned_;
  std::unique_ptr<SSL, void (*)(SSL*)> session_;
  short awaited_;
};

}  // namespace troupe::link
