#pragma once

// Small services of OpenSSL, and its errors as exceptions.

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace troupe::link {

struct CryptoError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The first cause in this thread's queue of OpenSSL errors, which is then empty.
std::string take_crypto_error();
/// Unless `succeeded`, throws "cannot DEED: CAUSE".
void require(bool succeeded, std::string_view deed);

std::string to_hex(std::span<const unsigned char> bytes);
std::string random_hex(size_t bytes);

/// HMAC-SHA256, in hex.
std::string seal_of(std::string_view text, std::string_view secret);
/// Compares in constant time.
bool is_seal_of(std::string_view seal, std::string_view text, std::string_view secret);

}  // namespace troupe::link
