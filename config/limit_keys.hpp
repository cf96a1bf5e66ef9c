#pragma once

// What a cluster file calls the fields of Limits.

#include "protocol/records/policy.hpp"

namespace troupe::config {

/// A limit that is a number; the only other is `max_time`.
struct LimitKey {
  std::string_view name;
  std::optional<int64_t> Limits::*field;
  bool is_size = false;
};

inline constexpr std::array<LimitKey, 5> limit_keys{{{"max_running_jobs", &Limits::running_jobs},
                                                     {"max_queued_jobs", &Limits::queued_jobs},
                                                     {"max_cpus", &Limits::cpus},
                                                     {"max_memory", &Limits::memory_bytes, true},
                                                     {"max_gpus", &Limits::gpus}}};

/// The entry of [users] for those who have none of their own.
inline constexpr std::string_view any_user = "*";

}  // namespace troupe::config
