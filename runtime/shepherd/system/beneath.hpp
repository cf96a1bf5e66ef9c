#pragma once

// Paths that cannot lead out of a folder, whether by `..` or by a link. It takes Linux 5.6.

#include <sys/types.h>

#include <string>

#include "runtime/posix/fd.hpp"

namespace troupe::shepherd {

/// Empty on failure, with errno set: to EXDEV if `path` leads out of `folder`.
Fd open_beneath(const Fd& folder, const std::string& path, int flags, mode_t mode = 0);

/// For writing at its end. Creates it, and the folders above it, as far as they are missing. It
/// never blocks, and takes only a plain file that has no other name. Throws.
Fd create_beneath(const Fd& folder, const std::string& path, mode_t mode);

/// A path by which this process reaches what it has open, whatever the rights on the way there.
std::string path_through(const Fd& open);

}  // namespace troupe::shepherd
