#pragma once

// The machine's user database. It may be across a network, so any of these can block.

#include <optional>
#include <string>

#include "protocol/records/ids.hpp"

namespace troupe {

struct Login {
  User user;
  std::string home;  ///< "/" if it has none.
};

std::optional<Login> login_numbered(uint32_t uid);
std::optional<Login> login_named(const std::string& name);
/// By its number if `text` is one.
std::optional<Login> find_login(const std::string& text);

/// The number itself if it has no name.
std::string name_of_uid(uint32_t uid);
/// This process's effective ids.
User own_user();

}  // namespace troupe
