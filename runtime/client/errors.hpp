#pragma once

// How a call can fail. Each message names the cause and the remedy.

#include <stdexcept>

#include "protocol/records/refusal.hpp"

namespace troupe::client {

/// The daemon answered, and said no.
struct Refused : std::runtime_error {
  explicit Refused(const Refusal& refusal) : runtime_error{refusal.message}, kind{refusal.kind} {}
  RefusalKind kind;
};

/// Nothing listens on the home's socket.
struct NoDaemon : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The connection broke, or the daemon did not answer in time.
struct Unanswered : std::runtime_error {
  Unanswered(const std::string& message, bool sent) : runtime_error{message}, sent{sent} {}
  bool sent;  ///< The whole request left, so the daemon may have carried it out.
};

}  // namespace troupe::client
