#include "config/job/dependency_text.hpp"

#include "config/scan.hpp"
#include "config/values.hpp"
#include "protocol/records/limits.hpp"

namespace troupe::config {
namespace {

DependencyKind parse_kind(std::string_view text) {
  const auto name = lower(text);
  // With no burst buffer to wait for, that is the job's end.
  if (name == "afterburstbuffer") return DependencyKind::afterany;
  if (const auto kind = enum_named<DependencyKind>(name)) return *kind;
  fail_expecting("after, afterok, afternotok, afterany, aftercorr or singleton", text);
}

Dependency parse_term(DependencyKind kind, std::string_view text) {
  auto [id, delay] = cut(text, '+');
  if (id.ends_with("_*")) id.remove_suffix(2);
  const auto job = parse_job_ref(trim(id));
  if (!job) fail_expecting("a job id such as 12 or 12_3 in the dependency", text);
  if (!contains(text, '+')) return {kind, *job};
  if (kind != DependencyKind::after) throw InputError{"only 'after' can have a delay"};
  // A bare number is minutes.
  return {kind, *job, is_number(delay) ? parse_clock_duration(delay) : parse_duration(delay)};
}

}  // namespace

Dependencies parse_dependencies(std::string_view text) {
  Dependencies dependencies{.any = contains(text, '?')};
  if (text.empty() || text == "0" || lower(text) == "none") return dependencies;
  if (dependencies.any && contains(text, ',')) {
    throw InputError{"join terms by ',' (all must hold) or by '?' (one must), not by both"};
  }
  auto kind = DependencyKind::afterany;
  for (auto group : split(text, ",?")) {
    group = trim(group);
    if (lower(group) == "singleton") {
      dependencies.terms.push_back({DependencyKind::singleton});
      continue;
    }
    if (group.empty() || !is_digit(group.front())) {
      const auto [name, ids] = cut(group, ':');
      kind = parse_kind(name);
      group = ids;
    }
    if (kind == DependencyKind::singleton) throw InputError{"'singleton' takes no job id"};
    for (const auto id : split(group, ":")) dependencies.terms.push_back(parse_term(kind, id));
  }
  if (dependencies.terms.size() > limits::dependencies) {
    throw InputError{"a job can have at most " + std::to_string(limits::dependencies) +
                     " dependencies; depend on an array instead"};
  }
  return dependencies;
}

}  // namespace troupe::config
