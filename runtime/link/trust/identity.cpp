#include "runtime/link/trust/identity.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "config/scan.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/text.hpp"
#include "runtime/link/trust/names.hpp"
#include "runtime/link/trust/token.hpp"
#include "runtime/posix/fd.hpp"

namespace troupe::link {
namespace {

constexpr size_t most_identity_bytes = size_t{64} << 10;

struct IdentityFile {
  std::string cluster;
  std::string authority;
  std::string key;
  std::string certificate;
  TROUPE_RECORD(IdentityFile, cluster, authority, key, certificate)
};

}  // namespace

std::optional<Identity> load_identity(const std::string& path) {
  if (::access(path.c_str(), F_OK) != 0) return std::nullopt;
  const auto bytes = read_file(path, most_identity_bytes);
  try {
    const auto kept = decode<IdentityFile>(bytes);
    const Credentials credentials{Key::from_pem(kept.key), Certificate::from_pem(kept.certificate)};
    if (name_fault(kept.cluster) || !credentials.certificate.is_for(credentials.key)) {
      throw std::runtime_error{"its parts do not belong together"};
    }
    return Identity{kept.cluster, kept.authority, credentials};
  } catch (const std::runtime_error& error) {
    throw std::runtime_error{printable(path) + " is damaged (" + error.what() +
                             "); remove it, and enrol again with --token-file"};
  }
}

void save_identity(const std::string& path, const Identity& identity) {
  const auto& [key, certificate] = identity.credentials;
  const IdentityFile kept{identity.cluster, identity.authority, key.pem(), certificate.pem()};
  if (!replace_file(path, encode(kept))) {
    throw_errno("cannot keep this node's certificate in " + printable(path));
  }
}

Invitation read_token_file(const std::string& path) {
  const auto what = "the token file " + printable(path);
  // A pipe that nobody writes to must not block.
  const Fd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)};
  if (!file) throw_errno("cannot open " + what);
  std::string text{config::trim(read_all(file.get(), what, 2 * most_token_bytes), " \t\r\n")};
  auto authority = authority_pinned_by(text);
  if (!authority) {
    throw std::runtime_error{what + " holds no token; put there what `troupe node token` prints"};
  }
  return {std::move(text), std::move(*authority)};
}

}  // namespace troupe::link
