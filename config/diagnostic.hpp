#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::config {

/// Input that cannot be read. The message names the cause and, where the reader knows it, starts
/// with the place: "FILE:LINE: " or the option.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Where something was written. Either part may be empty.
struct Place {
  std::string line;    ///< Like "job.sh:3".
  std::string option;  ///< Like "--time".

  static Place in_file(std::string_view path, size_t line);
  [[noreturn]] void refuse(std::string_view problem) const;
};

/// What was accepted but deserves a word. Past a hundred, no more are kept.
class Warnings {
 public:
  void add(const Place& place, std::string_view remark);
  std::vector<std::string> take() { return std::move(lines_); }

 private:
  std::vector<std::string> lines_;
};

/// The user's text for a message: in quotes, cut short, and safe on a terminal.
std::string in_quotes(std::string_view text);

/// Throws "expected WHAT, not 'FOUND'".
[[noreturn]] void fail_expecting(std::string_view what, std::string_view found);

/// The one of `names` that `word` is probably a slip for; empty if none is close.
std::string_view nearest(std::string_view word, std::span<const std::string_view> names);

}  // namespace troupe::config
