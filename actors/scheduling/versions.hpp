#pragma once

#include <optional>
#include <string_view>

namespace troupe {

/// Whether a version such as "6.1.0-rc2" meets all parts of a range such as ">= 5.4, < 7" or
/// "~> 6.1"; unset if either cannot be read. Unless it is `strictly_ordered`, a prerelease meets
/// only a bound that names one of the same release.
std::optional<bool> is_in_version_range(std::string_view version, std::string_view range,
                                        bool strictly_ordered);

}  // namespace troupe
