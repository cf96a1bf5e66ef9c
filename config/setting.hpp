#pragma once

#include "config/cluster_check.hpp"

namespace troupe::config {

inline constexpr size_t longest_word = 253;
inline constexpr std::string_view feature_punctuation = "-_.:=+";

/// Why `text` is not a name of letters, digits and `punctuation`.
std::optional<std::string> name_fault(std::string_view text, std::string_view punctuation);

/// A place in the configuration. Each check throws a Fault that names it.
struct Setting {
  KeyPath key;

  Setting operator/(std::string_view name) const;
  [[noreturn]] void refuse(std::string problem) const;

  void check_count(int64_t count, int64_t least, int64_t most = 1'000'000) const;
  void check_memory(int64_t bytes, int64_t most = int64_t{1} << 50) const;
  void check_duration(Duration duration, Duration least = std::chrono::milliseconds{1}) const;
  /// Names end up in actors' paths, host lists and constraints, which give meaning to punctuation.
  void check_name(std::string_view name, std::string_view punctuation = "-_.") const;
  void check_text(std::string_view text, size_t longest) const;
  void check_node_names(const std::vector<std::string>& names) const;
  /// Of a partition or a reservation.
  void check_node_choice(bool all_nodes, const std::vector<std::string>& names) const;

  /// The `kind` of thing that the section [`family`.`name`] describes, which must exist.
  template <class Entry>
  const Entry& entry_named(const std::string& name,
                           const std::map<std::string, Entry, std::less<>>& entries,
                           std::string_view kind, std::string_view family) const {
    if (const auto found = entries.find(name); found != entries.end()) return found->second;
    std::vector<std::string_view> known;
    known.reserve(entries.size());
    for (const auto& entry : entries) known.emplace_back(entry.first);
    refuse_unknown(name, known, kind, family);
  }

  [[noreturn]] void refuse_unknown(std::string_view name,
                                   const std::vector<std::string_view>& known,
                                   std::string_view kind, std::string_view family) const;
};

}  // namespace troupe::config
