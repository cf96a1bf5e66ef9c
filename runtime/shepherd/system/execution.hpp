#pragma once

// What a forked child does before it executes someone else's program.

#include <cstdint>

#include "runtime/posix/pointers.hpp"

namespace troupe::shepherd {

/// The lowest for what a job inherits: clear of the numbers that scripts pick for redirections.
inline constexpr int inherited_descriptor = 50;

/// `troupe-shepherd` starts with default dispositions and only ever blocks signals, so this gives
/// a program the default state.
void unblock_signals();

/// The daemon has raised its own limit, which would break a program that uses `select`.
void limit_open_files(uint64_t soft_limit);

}  // namespace troupe::shepherd
