#pragma once

#include "protocol/records/dependency.hpp"

namespace troupe::config {

/// Like "afterok:12:13,singleton" or "after:12+5?afternotok:9_3"; "none" has no terms. A bare id
/// continues the kind before it, or else means `afterany`. Throws InputError.
Dependencies parse_dependencies(std::string_view text);

}  // namespace troupe::config
