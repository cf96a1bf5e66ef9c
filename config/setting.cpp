#include "config/setting.hpp"

#include <algorithm>

#include "config/diagnostic.hpp"
#include "config/host_list.hpp"
#include "config/scan.hpp"
#include "protocol/records/limits.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {

std::optional<std::string> name_fault(std::string_view text, std::string_view punctuation) {
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c); };
  const auto is_allowed = [&](char c) { return is_plain(c) || contains(punctuation, c); };
  if (!text.empty() && text.size() <= longest_word && is_plain(text.front()) &&
      std::ranges::all_of(text, is_allowed)) {
    return std::nullopt;
  }
  return in_quotes(text) + " is not a name: use up to " + std::to_string(longest_word) +
         " letters, digits and any of '" + std::string{punctuation} +
         "', starting with a letter or digit";
}

Setting Setting::operator/(std::string_view name) const {
  auto inner = *this;
  inner.key.emplace_back(name);
  return inner;
}

void Setting::refuse(std::string problem) const { throw Fault{key, std::move(problem)}; }

void Setting::check_name(std::string_view name, std::string_view punctuation) const {
  if (auto fault = name_fault(name, punctuation)) refuse(std::move(*fault));
}

void Setting::check_count(int64_t count, int64_t least, int64_t most) const {
  if (count >= least && count <= most) return;
  refuse("must be from " + std::to_string(least) + " to " + std::to_string(most));
}

void Setting::check_memory(int64_t bytes, int64_t most) const {
  if (bytes < 0 || bytes > most) refuse("must be from 0 to " + size_text(most));
}

void Setting::check_duration(Duration duration, Duration least) const {
  if (duration < least) refuse("must be at least " + to_text(least));
  if (duration > limits::longest_duration) {
    refuse("must be at most " + to_text(limits::longest_duration));
  }
}

void Setting::check_text(std::string_view text, size_t longest) const {
  if (text.empty()) refuse("must not be empty");
  if (text.size() > longest) refuse("must have at most " + counted(longest, "byte"));
  if (printable(text) != text) refuse(in_quotes(text) + " has characters that do not print");
}

void Setting::check_node_names(const std::vector<std::string>& names) const {
  for (const auto& name : names) check_name(name);
  if (names.size() > most_hosts) refuse("must have at most " + counted(most_hosts, "node"));
  if (std::ranges::adjacent_find(names, std::greater_equal{}) != names.end()) {
    refuse("must be sorted, and name each node once");
  }
}

void Setting::check_node_choice(bool all_nodes, const std::vector<std::string>& names) const {
  check_node_names(names);
  if (all_nodes && !names.empty()) refuse("must be either all nodes or a list of them");
}

void Setting::refuse_unknown(std::string_view name, const std::vector<std::string_view>& known,
                             std::string_view kind, std::string_view family) const {
  const auto guess = nearest(name, known);
  refuse("there is no " + std::string{kind} + ' ' + in_quotes(name) + "; " +
         (guess.empty() ? "add a [" + std::string{family} + ".NAME] section for it"
                        : "did you mean " + in_quotes(guess) + '?'));
}

}  // namespace troupe::config
