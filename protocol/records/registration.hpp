#pragma once

#include <vector>

#include "protocol/records/ids.hpp"

namespace troupe {

/// A name under which a front end keeps a definition of jobs, and the jobs made from it.
struct Registration {
  std::string name;
  User owner;
  uint64_t number = 0;  ///< No two have the same.
  uint64_t index = 0;   ///< Grows by one with each save.
  /// Once these have ended it may be dropped to make room. One without any stays.
  std::vector<JobId> jobs;
  bool is_retired = false;  ///< It has no sources left, and anybody may take its name.
  std::string state;        ///< The front end's own, which every user can read.
  TROUPE_RECORD(Registration, name, owner, number, index, jobs, is_retired, state)
};

/// A version of the definition. Only its owner and administrators can read it.
struct RegisteredSource {
  uint64_t version = 0;
  std::string bytes;
  TROUPE_RECORD(RegisteredSource, version, bytes)
};

}  // namespace troupe
