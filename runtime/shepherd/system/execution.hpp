#pragma once

// What a forked child does before it executes someone else's program.

#include <cstdint>
#include <vector>

namespace troupe::shepherd {

/// The lowest for what a job inherits: clear of the numbers that scripts pick for redirections.
inline constexpr int inherited_descriptor = 50;

/// `troupe-shepherd` starts with default dispositions and only ever blocks signals, so this gives
/// a program the default state.
void unblock_signals();

/// The daemon has raised its own limit, which would break a program that uses `select`.
void limit_open_files(uint64_t soft_limit);

/// Each of `texts` must be followed by a NUL.
template <class Texts>
std::vector<char*> as_pointers(const Texts& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const auto& text : texts) pointers.push_back(const_cast<char*>(text.data()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace troupe::shepherd
