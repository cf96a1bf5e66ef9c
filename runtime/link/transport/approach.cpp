#include "runtime/link/transport/approach.hpp"

#include "protocol/records/text.hpp"

namespace troupe::link {
namespace {

/// Empty if the peer is not under that authority.
std::optional<Reception> converse(TlsStream stream, const std::string& authority,
                                  const Greeting& greeting, const Patience& for_handshake,
                                  const Patience& patience) {
  const auto await = [&] { patience.await(stream.socket(), stream.awaited()); };
  while (!stream.shake_hands()) for_handshake.await(stream.socket(), stream.awaited());
  if (!stream.peer_is_controller_under(authority)) return std::nullopt;

  const auto bytes = framed(greeting);
  for (std::string_view rest = bytes; !rest.empty();) {
    const auto written = stream.write(rest);
    if (written == 0) await();
    rest.remove_prefix(written);
  }
  for (OpeningReader reader;; await()) {
    if (auto verdict = reader.verdict(stream)) {
      return Reception{std::move(stream), std::move(*verdict)};
    }
  }
}

JoinError::Kind kind_of(const Verdict& refusal) {
  using enum JoinError::Kind;
  if (refusal.needs_enrolment) return certificate_refused;
  return refusal.is_lasting ? refused : refused_for_now;
}

}  // namespace

Reception approach(const HostPort& controller, const TlsContext& tls, const std::string& authority,
                   const Greeting& greeting, const Alarm& cancelled, Duration handshake_patience) {
  const auto who = "the controller at " + controller.text();
  std::optional<Reception> reception;
  try {
    TlsStream stream{tls, connect_to(controller, cancelled)};
    reception = converse(std::move(stream), authority, greeting, {handshake_patience, cancelled},
                         {verdict_patience, cancelled});
  } catch (const std::runtime_error& error) {
    throw JoinError{JoinError::Kind::unreachable, "cannot reach " + who + ": " + error.what()};
  }
  if (!reception) {
    const std::string proof = greeting.token.empty() ? "this node's certificate" : "the token";
    throw JoinError{JoinError::Kind::refused,
                    who + " is not of the cluster that issued " + proof +
                        "; check --join, or start with a new token from `troupe node token`"};
  }
  const auto& verdict = reception->verdict;
  if (!verdict.refusal.empty()) {
    throw JoinError{kind_of(verdict), who + " refuses this node: " + printable(verdict.refusal)};
  }
  if (const auto fault = version_fault(greeting.version, verdict.version)) {
    throw JoinError{JoinError::Kind::refused, "cannot work with " + who + ": " + *fault};
  }
  return std::move(*reception);
}

}  // namespace troupe::link
