#pragma once

// One connection of a node to one controller, as far as the verdict.

#include "runtime/link/transport/greeting.hpp"
#include "runtime/link/transport/sockets.hpp"

namespace troupe::link {

/// The message names the controller, the cause and the remedy.
struct JoinError : std::runtime_error {
  /// Ordered by how much they tell.
  enum class Kind { unreachable, refused_for_now, refused, certificate_refused };

  JoinError(Kind kind, const std::string& message) : std::runtime_error{message}, kind{kind} {}
  bool is_lasting() const { return kind >= Kind::refused; }

  Kind kind;
};

inline constexpr Duration verdict_patience = std::chrono::seconds{5};

struct Reception {
  TlsStream stream;
  Verdict verdict;
};

/// Greets only a controller under the authority with this fingerprint, so no other sees a token.
/// Throws JoinError unless the verdict is favourable.
Reception approach(const HostPort& controller, const TlsContext& tls, const std::string& authority,
                   const Greeting& greeting, const Alarm& cancelled,
                   Duration handshake_patience = verdict_patience);

}  // namespace troupe::link
