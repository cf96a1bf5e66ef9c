#pragma once

// What a node keeps in its home, and the token that it is given.

#include <optional>

#include "runtime/link/trust/certificate.hpp"

namespace troupe::link {

struct Identity {
  std::string cluster;    ///< Its id.
  std::string authority;  ///< The fingerprint of its certificate.
  Credentials credentials;
};

/// Empty if there is no such file. Throws if it is damaged.
std::optional<Identity> load_identity(const std::string& path);
/// Atomically, and for this user alone. Throws.
void save_identity(const std::string& path, const Identity& identity);

struct Invitation {
  std::string token;
  std::string authority;
};

/// Throws, naming the path but never what the file holds.
Invitation read_token_file(const std::string& path);

}  // namespace troupe::link
