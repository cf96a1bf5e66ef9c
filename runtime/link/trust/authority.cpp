#include "runtime/link/trust/authority.hpp"

#include <algorithm>

#include "config/diagnostic.hpp"
#include "config/host_list.hpp"
#include "protocol/records/text.hpp"
#include "runtime/link/trust/crypto.hpp"
#include "runtime/link/trust/names.hpp"
#include "runtime/link/trust/token.hpp"

namespace troupe::link {
namespace {

constexpr size_t secret_bytes = 32;
constexpr const char* get_a_token = "; get a new one with `troupe node token`";

}  // namespace

// No node's name has a space in it.
AuthoritySecrets AuthoritySecrets::generate(Instant now) {
  const auto own = Credentials::self_signed(
      {"Troupe authority", Role::authority, now, limits::longest_duration});
  return {own.key.pem(), own.certificate.pem(), random_hex(secret_bytes)};
}

Authority::Authority(const AuthoritySecrets& secrets)
    : own_{Key::from_pem(secrets.key), Certificate::from_pem(secrets.certificate)},
      token_secret_{secrets.token_secret} {
  if (!own_.certificate.is_for(own_.key) || token_secret_.size() < secret_bytes) {
    throw CryptoError{"its key, certificate and secret do not belong together"};
  }
}

Credentials Authority::controller_credentials(Instant now) const {
  const CertificateTerms terms{"Troupe controller", Role::controller, now,
                               limits::longest_duration};
  const auto fresh = Credentials::self_signed(terms);
  return {fresh.key, own_.issue(terms, fresh.certificate)};
}

Certificate Authority::certify(const std::string& node, const Certificate& holder, Instant now,
                               Duration lifetime) const {
  return own_.issue({node, Role::node, now, lifetime}, holder);
}

Result<api::Token> Authority::issue_token(const api::IssueToken& request, const Roster& roster,
                                          Instant now) const {
  if (request.lifetime <= Duration::zero() || request.lifetime > limits::longest_duration) {
    return Refusal{RefusalKind::invalid, "a token's lifetime must be above zero and at most " +
                                             to_text(limits::longest_duration)};
  }
  for (const auto& name : request.names) {
    if (auto fault = name_fault(name)) return Refusal{RefusalKind::invalid, std::move(*fault)};
  }
  const auto expires_at = now + request.lifetime;
  auto text =
      sealed_token({certificate().fingerprint(), expires_at, roster.revocations(), request.names},
                   token_secret_);
  if (request.names.size() > config::most_hosts || text.size() > most_token_bytes) {
    return Refusal{RefusalKind::over_limit, "these " + counted(request.names.size(), "name") +
                                                " do not fit in one token; issue several"};
  }
  return api::Token{std::move(text), expires_at};
}

std::optional<std::string> Authority::objection_to_token(std::string_view token,
                                                         const std::string& node,
                                                         const Roster& roster, Instant now) const {
  const auto claims = unsealed_token(token, token_secret_);
  if (!claims) return std::string{"the token is damaged, or not of this cluster"} + get_a_token;
  if (claims->expires_at <= now) {
    return "the token expired at " + to_text(claims->expires_at) + get_a_token;
  }
  if (auto fault = name_fault(node)) return fault;
  const auto& names = claims->names;
  if (!names.empty() && std::ranges::find(names, node) == names.end()) {
    return "the token is only for " + config::in_quotes(config::compress_host_list(names)) +
           ", not for " + node + "; give such a --name, or another token";
  }
  const auto* known = roster.find(node);
  if (known != nullptr && known->revocation > claims->revocations) {
    return node + " was revoked after the token was issued" + get_a_token;
  }
  if (known == nullptr && roster.size() >= config::most_hosts) {
    return "this cluster has enrolled " + counted(roster.size(), "name") +
           ", which is the limit; use one of them again";
  }
  return std::nullopt;
}

std::optional<std::string> Authority::objection_to_certificate(const Certificate& shown,
                                                               const std::string& node,
                                                               const Roster& roster,
                                                               Instant now) const {
  if (!shown.is_issued_by(certificate(), Role::node)) {
    return "the certificate is not that of a node of this cluster";
  }
  const auto name = shown.name();
  if (name != node) return "the certificate is for " + name + ", not " + config::in_quotes(node);
  const auto* known = roster.find(name);
  if (known == nullptr) return "the controller has no record of the enrolment of " + name;
  if (known->key.empty()) return name + " has been revoked";
  if (known->key != shown.key_fingerprint()) return "another daemon has since enrolled as " + name;
  if (shown.expires_at() <= now) {
    return "the certificate of " + name + " expired at " + to_text(shown.expires_at());
  }
  return std::nullopt;
}

}  // namespace troupe::link
