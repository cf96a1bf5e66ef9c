#pragma once

#include <string>

namespace troupe {

/// A path to the file that was at `path` when this was first called for it, even if an upgrade has
/// since replaced or removed that. So a daemon only ever talks to helpers of its own version.
/// It is `path` itself while there is no such file.
std::string pinned_program(const std::string& path);

}  // namespace troupe
