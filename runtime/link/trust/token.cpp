#include "runtime/link/trust/token.hpp"

#include <algorithm>

#include "config/host_list.hpp"
#include "protocol/records/text.hpp"
#include "runtime/link/trust/crypto.hpp"

namespace troupe::link {
namespace {

constexpr size_t fingerprint_digits = 64;

struct TokenParts {
  std::string_view authority, expiry, revocations, names, seal;
};

std::optional<TokenParts> parts_of(std::string_view text) {
  if (!text.starts_with(token_prefix) || text.size() > most_token_bytes) return std::nullopt;
  text.remove_prefix(token_prefix.size());
  TokenParts parts;
  for (auto* part : {&parts.authority, &parts.expiry, &parts.revocations, &parts.names}) {
    const auto end = text.find(':');
    if (end == std::string_view::npos) return std::nullopt;
    *part = text.substr(0, end);
    text.remove_prefix(end + 1);
  }
  parts.seal = text;
  if (parts.authority.size() != fingerprint_digits) return std::nullopt;
  return parts;
}

}  // namespace

std::string sealed_token(TokenClaims claims, std::string_view secret) {
  auto& names = claims.names;
  std::ranges::sort(names, config::in_host_order);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  const auto text = std::string{token_prefix} + claims.authority + ':' +
                    std::to_string(claims.expires_at.time_since_epoch().count()) + ':' +
                    std::to_string(claims.revocations) + ':' +
                    (names.empty() ? "any" : '=' + config::compress_host_list(names)) + ':';
  return text + seal_of(text, secret);
}

std::optional<TokenClaims> unsealed_token(std::string_view text, std::string_view secret) {
  const auto parts = parts_of(text);
  if (!parts) return std::nullopt;
  text.remove_suffix(parts->seal.size());
  if (!is_seal_of(parts->seal, text, secret)) return std::nullopt;
  const auto expiry = parse_number<int64_t>(parts->expiry);
  const auto revocations = parse_number<uint64_t>(parts->revocations);
  if (!expiry || !revocations) return std::nullopt;
  TokenClaims claims{std::string{parts->authority}, Instant{Duration{*expiry}}, *revocations};
  if (parts->names != "any") claims.names = config::expand_host_list(parts->names.substr(1));
  return claims;
}

std::optional<std::string> authority_pinned_by(std::string_view text) {
  const auto parts = parts_of(text);
  return parts ? std::optional{std::string{parts->authority}} : std::nullopt;
}

}  // namespace troupe::link
