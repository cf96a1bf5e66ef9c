#pragma once

// The first two messages after TLS's handshake, each a four-byte length and msgpack. Peers of any
// two versions must understand them, so they hold only numbers and texts.

#include <optional>

#include "protocol/records/record.hpp"
#include "protocol/records/version.hpp"
#include "runtime/link/transport/tls.hpp"

namespace troupe::link {

inline constexpr size_t most_greeting_bytes = size_t{64} << 10;

/// From the node.
struct Greeting {
  uint32_t version = protocol_version;
  std::string node;
  std::string instance;  ///< Tells one daemon from another with a copy of its home.
  std::string token;     ///< If set, it asks only for a certificate for the key that it has shown.
  TROUPE_RECORD(Greeting, version, node, instance, token)
};

/// From the controller. Unless it refuses or enrols, CAF's protocol follows.
struct Verdict {
  uint32_t version = protocol_version;
  std::string refusal;
  bool is_lasting = false;       ///< Trying again as it is will not help.
  bool needs_enrolment = false;  ///< The refusal is of the certificate.
  std::string cluster;
  std::string certificate;  ///< A new one, in PEM.
  uint64_t epoch = 0;
  TROUPE_RECORD(Verdict, version, refusal, is_lasting, needs_enrolment, cluster, certificate, epoch)
};

/// Peers may be one version apart.
std::optional<std::string> version_fault(uint32_t of_node, uint32_t of_controller);

std::string framed(const Greeting& greeting);
/// Throws if the node has gone. A new connection has room for it, so it need not wait.
void send_verdict(TlsStream& stream, const Verdict& verdict);

/// Reads one of the two, and not a byte beyond it.
class OpeningReader {
 public:
  // Empty until it is whole. Both throw for one that is too long or malformed.
  std::optional<Greeting> greeting(TlsStream& stream);
  std::optional<Verdict> verdict(TlsStream& stream);

 private:
  std::optional<std::string_view> body(TlsStream& stream);

  std::string bytes_;
};

}  // namespace troupe::link
