#pragma once

#include <sys/types.h>

#include <string>

namespace troupe::shepherd {

/// Removes a folder with all that it holds, as far as that user could. With the daemon's rights, a
/// job could have it delete what the user had merely moved there.
void remove_as(uid_t uid, gid_t gid, const std::string& folder);

}  // namespace troupe::shepherd
