#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace troupe {

/// In place of a descriptor that a new process is to get.
inline constexpr int null_device = -1;

/// Starts `program` with no tie to this process: in a session of its own, with default signals, and
/// with only `descriptors`, which it gets as 0, 1, 2 and so on. Unlike a fork, it copies no page
/// tables and stalls no thread. Gives -1, with errno set, if it cannot.
pid_t spawn_in_session(const std::string& program, const std::vector<std::string>& words,
                       char* const* environment, const std::vector<int>& descriptors);

}  // namespace troupe
