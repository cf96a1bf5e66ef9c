#pragma once

// A lock that a process holds on a file until it closes it or ends. The kernel then vouches for the
// holder's pid, which no number written into the file could do.

#include "runtime/posix/fd.hpp"

namespace troupe::shepherd {

/// False if another process holds it. Children do not inherit it.
[[nodiscard]] bool try_lock(const Fd& file);

/// Whether another process holds it.
bool is_locked(const Fd& file);

/// A pidfd. Empty if there is no holder, or it lives in a pid namespace that is hidden from here.
Fd lock_holder(const Fd& file);

/// A second lock on the same file, which forked children share until they close the descriptor.
[[nodiscard]] bool try_inheritable_lock(const Fd& file);

}  // namespace troupe::shepherd
