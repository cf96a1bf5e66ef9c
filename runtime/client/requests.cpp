#include "runtime/client/requests.hpp"

#include <sys/random.h>
#include <unistd.h>

#include <boost/endian/conversion.hpp>
#include <ctime>

namespace troupe::client {

std::string random_key() {
  std::array<unsigned char, 16> bytes{};
  if (::getentropy(bytes.data(), bytes.size()) != 0) throw_errno("cannot make a submission key");
  // The time comes first, so that keys of one commit fall on one page of the store's index.
  boost::endian::store_big_u32(bytes.data(), static_cast<uint32_t>(std::time(nullptr)));
  constexpr std::string_view digits = "0123456789abcdef";
  std::string key;
  for (const auto byte : bytes) key += {digits[byte >> 4], digits[byte & 0xf]};
  return key;
}

void require_trusted(uid_t listener, const Home& home) {
  if (listener == 0 || listener == ::geteuid()) return;
  throw std::runtime_error{home.socket() + " is served by user " + std::to_string(listener) +
                           ", who is neither you nor root, so the job was not sent; set "
                           "TROUPE_HOME to a cluster of your own"};
}

}  // namespace troupe::client
