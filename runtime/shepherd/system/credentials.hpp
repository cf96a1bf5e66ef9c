#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

#include "protocol/records/ids.hpp"

namespace troupe::shepherd {

using Groups = std::vector<gid_t>;

/// Whether this process has to change its identity to act for `user`.
bool must_become(const User& user);

/// Asks the name service, which may be slow or hang. Throws.
Groups look_up_groups(const User& user);

/// Takes on the user's groups, gid and uid for good. Unknown groups are looked up. Throws.
void become(const User& user, const std::optional<Groups>& groups);

/// The same for a process that then executes no program. Its memory is a copy of the launcher's,
/// which has seen other users' jobs, and so stays closed to this user.
void become_in_private(const User& user, const std::optional<Groups>& groups);

}  // namespace troupe::shepherd
