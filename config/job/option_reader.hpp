#pragma once

// The GNU grammar: --name=value, --name value, unique prefixes, -abc and -n4. Unlike getopt_long it
// has no global state, says where a mistake is, and forgives slips that have one evident meaning.

#include "config/job/option.hpp"

namespace troupe::config {

using Words = std::span<const std::string>;

struct UnknownOption : InputError {
  UnknownOption(const std::string& message, std::string_view written)
      : InputError{message}, written{written} {}
  std::string written;
};

/// Takes options from the front of `words`, up to the first operand or "--".
Matches take_options(Words& words, OptionTable options, Warnings& warnings);

/// Reads what follows the marker of a directive, such as "#SBATCH". It can hold no operand.
Matches read_directive(std::string_view text, const Place& line, OptionTable options,
                       Warnings& warnings);

// The steps that qsub's grammar shares with this one.

std::string_view take_word(Words& words);
/// Null if no option has that letter.
const Option* lettered(OptionTable options, char letter);
[[noreturn]] void refuse_stray_word(const Place& line, std::string_view word);

}  // namespace troupe::config
