#include "runtime/link/trust/crypto.hpp"

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <array>
#include <vector>

namespace troupe::link {

std::string take_crypto_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "OpenSSL gives no reason";
}

void require(bool succeeded, std::string_view deed) {
  if (!succeeded) throw CryptoError{"cannot " + std::string{deed} + ": " + take_crypto_error()};
}

std::string to_hex(std::span<const unsigned char> bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const auto byte : bytes) text += {digits[byte >> 4], digits[byte & 15]};
  return text;
}

std::string random_hex(size_t bytes) {
  std::vector<unsigned char> random(bytes);
  require(RAND_bytes(random.data(), static_cast<int>(bytes)) == 1, "draw random bytes");
  return to_hex(random);
}

std::string seal_of(std::string_view text, std::string_view secret) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> seal{};
  require(HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
               reinterpret_cast<const unsigned char*>(text.data()), text.size(), seal.data(),
               nullptr) != nullptr,
          "seal a token");
  return to_hex(seal);
}

bool is_seal_of(std::string_view seal, std::string_view text, std::string_view secret) {
  const auto right = seal_of(text, secret);
  return seal.size() == right.size() && CRYPTO_memcmp(seal.data(), right.data(), seal.size()) == 0;
}

}  // namespace troupe::link
