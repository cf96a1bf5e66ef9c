#pragma once

#include "protocol/records/api.hpp"
#include "runtime/link/trust/certificate.hpp"
#include "runtime/link/trust/roster.hpp"

namespace troupe::link {

/// What the store keeps of an authority.
struct AuthoritySecrets {
  std::string key;
  std::string certificate;
  std::string token_secret;
  TROUPE_RECORD(AuthoritySecrets, key, certificate, token_secret)

  static AuthoritySecrets generate(Instant now);
};

/// A cluster's certificate authority. It never changes; what does is in the roster.
class Authority {
 public:
  /// Throws CryptoError if they are damaged.
  explicit Authority(const AuthoritySecrets& secrets);

  const Certificate& certificate() const { return own_.certificate; }
  /// With a new key, which never leaves this process.
  Credentials controller_credentials(Instant now) const;
  Certificate certify(const std::string& node, const Certificate& holder, Instant now,
                      Duration lifetime) const;
  Result<api::Token> issue_token(const api::IssueToken& request, const Roster& roster,
                                 Instant now) const;

  // Each gives the reason to refuse, if there is one, for the node's operator to read.
  std::optional<std::string> objection_to_token(std::string_view token, const std::string& node,
                                                const Roster& roster, Instant now) const;
  std::optional<std::string> objection_to_certificate(const Certificate& shown,
                                                      const std::string& node, const Roster& roster,
                                                      Instant now) const;

 private:
  Credentials own_;
  std::string token_secret_;
};

}  // namespace troupe::link
