#include "config/slurm/resource_values.hpp"

#include "config/scan.hpp"
#include "config/values.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config::slurm {
namespace {

constexpr int64_t largest_count = int64_t{1} << 52;

/// Digits, perhaps with a multiplier: "2" and "80G" are counts, "2080ti" and "1g.5gb" are types.
bool is_count(std::string_view text) {
  if (take_while(text, is_digit).empty()) return false;
  const auto unit = lower(text);
  return unit.empty() ||
         (contains("kmgtp", unit.front()) && (unit.size() == 1 || unit.substr(1) == "b"));
}

void add(Counts& counts, const std::string& name, std::string_view count) {
  const int64_t more =
      is_number(count) ? parse_integer(count, 0, largest_count) : parse_size(count);
  if ((counts[name] += more) > largest_count) fail_expecting("a smaller count", count);
}

/// Adds NAME[:TYPE][:COUNT]. False if `entry` is not of that form.
bool add_entry(Counts& counts, std::string_view entry) {
  auto fields = split(trim(entry), ":=");
  std::string_view count = "1";
  if (fields.size() > 1 && is_count(fields.back())) {
    count = fields.back();
    fields.pop_back();
  }
  if (fields.size() > 2 || !is_plain_name(fields.front()) || !is_plain_name(fields.back()) ||
      !is_letter(fields.front().front()) || fields.back().starts_with('-')) {
    return false;
  }
  const std::string name{lower(fields.front()) == gpu ? gpu : fields.front()};
  add(counts, name, count);
  const auto type = name == gpu ? lower(fields.back()) : std::string{fields.back()};
  if (fields.size() == 2) add(counts, name + ':' + type, count);
  return true;
}

}  // namespace

Counts parse_gres(std::string_view text) {
  Counts counts;
  if (lower(text) == "none") return counts;
  for (auto entry : split(trim(text, ", "), ",")) {
    if (!skip(entry, "gres:")) skip(entry, "gres/");
    if (!add_entry(counts, entry)) {
      fail_expecting("NAME[:TYPE][:COUNT], such as gpu:2 or gpu:a100:2", text);
    }
  }
  return counts;
}

Counts parse_gpus(std::string_view text) {
  Counts counts;
  for (auto entry : split(text, ",")) {
    skip(entry, "gpu:");
    if (!is_number(trim(split(entry, ":").back())) ||
        !add_entry(counts, "gpu:" + std::string{entry})) {
      fail_expecting("a number of GPUs, such as 2 or a100:2", text);
    }
  }
  return counts;
}

Counts parse_licenses(std::string_view text) {
  Counts counts;
  for (const auto entry : split(text, ",")) {
    const auto fields = split(trim(entry), ":*");
    if (fields.size() > 2 || !is_plain_name(fields.front()) ||
        (fields.size() == 2 && !is_number(fields.back()))) {
      fail_expecting("licences such as matlab or matlab:2,ansys:4", text);
    }
    add(counts, std::string{fields.front()}, fields.size() == 2 ? fields.back() : "1");
  }
  return counts;
}

std::string gpus_text(const Counts& counts) {
  std::vector<std::string> entries;
  int64_t untyped = gpus_in(counts);
  for (const auto& [name, count] : counts) {
    const auto [resource, type] = cut(name, ':');
    if (resource != gpu || type.empty()) continue;
    entries.push_back(std::string{type} + ':' + std::to_string(count));
    untyped -= count;
  }
  if (untyped > 0 || entries.empty()) entries.push_back(std::to_string(untyped));
  return join(entries, ",");
}

}  // namespace troupe::config::slurm
