#include "config/path_pattern.hpp"

#include <algorithm>
#include <climits>

#include "config/scan.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {
namespace {

/// What Slurm writes for %a outside an array.
constexpr uint32_t no_array_index = 4294967294;
constexpr size_t widest_number = 10;

/// A name must not choose the folder.
std::string as_file_name(std::string_view text) {
  std::string name{text};
  if (name == "." || name == "..") name.assign(name.size(), '_');
  std::ranges::replace(name, '/', '_');
  std::ranges::replace(name, '\0', '_');
  return name;
}

std::optional<std::string> pattern_value(char letter, size_t width, const PathFacts& facts) {
  const auto padded = [&](uint64_t number) { return zero_padded(number, width); };
  // Slurm calls the script "batch", and counts the other steps from 0.
  const auto step = facts.step;
  switch (letter) {
    case '%': return "%";
    case 'j': return padded(facts.job);
    case 'J': return padded(facts.job) + (step == 0 ? "" : '.' + std::to_string(step - 1));
    case 's': return step == 0 ? "batch" : padded(step - 1);
    case 'A': return padded(facts.ref.id);
    case 'a': return padded(facts.ref.index.value_or(no_array_index));
    case 'n': return padded(facts.node_index);
    case 't': return padded(facts.rank);
    case 'N': return as_file_name(facts.node);
    case 'u': return as_file_name(facts.user);
    case 'x': return as_file_name(facts.name);
    default: return std::nullopt;
  }
}

}  // namespace

std::string filled_in(std::string_view pattern, const PathFacts& facts) {
  std::string path;
  // Slurm's rule: a backslash anywhere turns patterns off.
  if (pattern.find('\\') != std::string_view::npos) {
    std::ranges::remove_copy(pattern, std::back_inserter(path), '\\');
    return path;
  }
  while (path.size() < PATH_MAX) {
    const auto percent = pattern.find('%');
    const auto letter = percent == std::string_view::npos
                            ? percent
                            : pattern.find_first_not_of("0123456789", percent + 1);
    if (letter == std::string_view::npos) return path.append(pattern);
    const auto width = parse_number<size_t>(pattern.substr(percent + 1, letter - percent - 1));
    const auto value =
        pattern_value(pattern[letter], std::min(width.value_or(0), widest_number), facts);
    path += pattern.substr(0, value ? percent : letter + 1);
    if (value) path += *value;
    pattern.remove_prefix(letter + 1);
  }
  return path;
}

bool differs_by_task(std::string_view pattern) {
  return filled_in(pattern, {}) != filled_in(pattern, {.node = "n", .node_index = 1, .rank = 1});
}

}  // namespace troupe::config
