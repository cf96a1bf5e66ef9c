#pragma once

#include <openssl/types.h>

#include <memory>
#include <stdexcept>

#include "runtime/client/deadline.hpp"

namespace troupe::http {

using client::Deadline;

/// The client has hung up or is too slow, or the server has dropped it. Nothing more can be said.
struct Gone : std::runtime_error {
  Gone() : runtime_error{"the connection has ended"} {}
};

/// A client's bytes, plain or through TLS. No wait is without an end, and shutting the socket down
/// from another thread ends each at once. All throw Gone. SIGPIPE must be ignored.
class Stream {
 public:
  /// `socket` is non-blocking, and stays the caller's.
  explicit Stream(int socket);

  /// False if the client does not speak TLS. The stream then stays plain.
  bool secure(SSL_CTX& context, Deadline deadline);

  /// Appends what has come. False if nothing has by the deadline.
  bool read(std::string& into, Deadline deadline);
  void write(std::string_view bytes, Deadline deadline);
  /// Waits until `fd`, which may be -1, is readable. False at the deadline.
  bool await(int fd, Deadline deadline) const;
  /// Whether the client has closed its side.
  bool has_hung_up() const;

  /// Ends this side, and discards what comes until the client ends its own.
  void finish(Deadline deadline);

 private:
  /// After a call that gave `result` and made no progress. False at the deadline.
  bool await_progress(long result, short plain_events, Deadline deadline) const;

  int socket_;
  std::unique_ptr<SSL, void (*)(SSL*)> session_;
};

}  // namespace troupe::http
