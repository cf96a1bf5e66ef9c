#pragma once

// A dialect's options are a table. Reading has two steps, so that a command line can be read before
// the script that it names and still win over it: words become matches, then matches are applied.

#include "config/job/request.hpp"

namespace troupe::config {

/// What follows an option. A `value` has a syntax, so pasted dashes in it are repaired. A `text` is
/// kept as it is, and an empty one is ignored with a warning, as templates leave them.
enum class Takes : unsigned char { nothing, value, text, maybe_value };

/// An `alias` is another name. A `retired` one draws a warning and cannot be abbreviated.
enum class Treatment : unsigned char { honoured, no_effect, refused, alias, retired };

using Effect = void (*)(const Context& context, std::string_view value);

struct Option {
  std::string_view name;
  char letter = 0;
  Takes takes = Takes::nothing;
  Effect effect = nullptr;
  Treatment treatment = Treatment::honoured;
  /// By treatment: a line of help, the reason, or the option that is meant.
  std::string_view note;
  std::string_view value_name;  ///< For help.
};

using OptionTable = std::span<const Option>;

struct Match {
  const Option* option = nullptr;  ///< Never an alias.
  std::string value;
  Place place;
};

using Matches = std::vector<Match>;

/// Lets each match take effect in turn, or warns of it, or refuses it.
void apply_matches(const Matches& matches, Request& request, const Surroundings& here,
                   Warnings& warnings);

/// A line for each option.
std::string help_text(OptionTable options);

}  // namespace troupe::config
