#pragma once

// A warden runs one of a site's programs for a daemon. It is `troupe-shepherd` with the arguments
// below, the program's environment and standard input, and a socket at `channel_descriptor`. It
// kills the program at its deadline or once the daemon's end of the socket closes, sends a
// ProgramEnd, and exits.

#include <span>

#include "runtime/shepherd/hooks/watched_program.hpp"

namespace troupe::shepherd {

inline constexpr const char* warden_flag = "--warden";

// What becomes of the processes that a program leaves behind. Even `spared` ones are killed along
// with the program itself, unless they have left its session.
TROUPE_ENUM(Leftovers, killed, spared)

struct Commission {
  Invocation invocation;
  Duration timeout{};
  Leftovers leftovers = Leftovers::killed;
};

/// Those that follow `warden_flag`.
std::vector<std::string> warden_arguments(const Commission& commission);

/// All signals must be blocked. Throws if it cannot go on.
void run_warden(std::span<char*> arguments, int channel);

}  // namespace troupe::shepherd
