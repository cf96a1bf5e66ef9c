#pragma once

// Nomad's clients know allocations and evaluations by UUIDs, and mostly by their first eight
// digits. Those digits are a scrambled number, so they lead back to the job with no index.

#include <vector>

#include "protocol/records/ids.hpp"

namespace troupe::config::nomad {

/// An allocation is an attempt.
std::string allocation_id(const AttemptId& attempt, const std::string& cluster);
/// The jobs that could have an allocation whose id starts with these eight digits or more: this
/// one, and those that are a multiple of `allocation_period` later.
std::optional<JobId> first_job_for(std::string_view prefix);
inline constexpr JobId allocation_period = JobId{1} << 28;

/// `serial` counts a registration's evaluations.
std::string evaluation_id(uint64_t registration, uint64_t serial, const std::string& cluster);
/// Likewise, by its number.
std::optional<uint64_t> first_registration_for(std::string_view prefix);
inline constexpr uint64_t evaluation_period = uint64_t{1} << 26;

}  // namespace troupe::config::nomad
