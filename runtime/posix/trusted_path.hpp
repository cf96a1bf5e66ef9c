#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace troupe {

/// How a user other than root could change or replace what is at the absolute `path`, as in
/// "/srv belongs to uid 1000". Links are followed. Of a path that does not exist yet, the part that
/// does is judged. A sticky folder such as /tmp may lie on the way.
std::optional<std::string> exposure_of(const std::filesystem::path& path);

}  // namespace troupe
