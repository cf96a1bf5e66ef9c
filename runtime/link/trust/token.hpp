#pragma once

// A token is one line, troupe1:AUTHORITY:EXPIRY:REVOCATIONS:NAMES:SEAL. The seal covers all the
// text before it, so the controller keeps nothing for a token.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/records/time.hpp"

namespace troupe::link {

inline constexpr std::string_view token_prefix = "troupe1:";
inline constexpr size_t most_token_bytes = size_t{32} << 10;

struct TokenClaims {
  std::string authority;  ///< The fingerprint of its certificate.
  Instant expires_at;
  uint64_t revocations = 0;        ///< How many came before it. It cannot undo a later one.
  std::vector<std::string> names;  ///< Empty: any.
};

std::string sealed_token(TokenClaims claims, std::string_view secret);
/// Empty unless `secret` has sealed exactly this text.
std::optional<TokenClaims> unsealed_token(std::string_view text, std::string_view secret);
/// What a node can read of it. Empty if `text` does not look like a token.
std::optional<std::string> authority_pinned_by(std::string_view text);

}  // namespace troupe::link
