#pragma once

// A database's URL may hold a password, and every user can read a process's arguments.

#include <optional>
#include <string>

namespace troupe {

/// Overwrites what follows the scheme of each such URL among this process's arguments. If one held
/// a password, gives a warning for the user.
[[nodiscard]] std::optional<std::string> hide_urls_in_arguments();

/// The text up to the scheme of the first such URL. All the rest goes, as a password may hold
/// blanks.
std::string cut_at_url(const std::string& text);

}  // namespace troupe
