#pragma once

#include <string>
#include <vector>

#include "protocol/records/ids.hpp"
#include "protocol/records/time.hpp"

namespace troupe {

TROUPE_ENUM(DependencyKind, after, afterok, afternotok, afterany, aftercorr, singleton)

struct Dependency {
  DependencyKind kind = DependencyKind::afterany;
  JobRef job;        ///< Unused by `singleton`.
  Duration delay{};  ///< For `after`: how long after the job started.
  TROUPE_RECORD(Dependency, kind, job, delay)
};

struct Dependencies {
  std::vector<Dependency> terms;
  bool any = false;  ///< One term is enough.
  TROUPE_RECORD(Dependencies, terms, any)
};

/// Like "afterok:12".
std::string to_text(const Dependency& term);
/// Terms joined by "," or, if one is enough, by "?".
std::string to_text(const Dependencies& dependencies);

}  // namespace troupe
