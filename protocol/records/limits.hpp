#pragma once

#include <cstddef>
#include <cstdint>

#include "protocol/records/time.hpp"

// The stated limits. The reference page lists them for users.
namespace troupe::limits {

inline constexpr size_t frame_bytes = size_t{16} << 20;
inline constexpr size_t script_bytes = size_t{8} << 20;
inline constexpr size_t environment_bytes = size_t{2} << 20;
inline constexpr size_t command_bytes = size_t{2} << 20;
/// A job's description, without its script, environment and command.
inline constexpr size_t spec_bytes = size_t{512} << 10;
inline constexpr size_t name_bytes = 1024;
inline constexpr size_t key_bytes = 256;
inline constexpr uint32_t array_elements = 4'000'000;
inline constexpr uint32_t array_index = 4'000'000'000;
inline constexpr uint32_t tasks = 1'000'000;
/// Of one attempt: those that wait or run, those that have ended and stay in its record, and all.
inline constexpr size_t unfinished_steps = 512;
inline constexpr size_t ended_steps_kept = 32;
inline constexpr uint32_t steps = 1'000'000;
inline constexpr uint32_t step_tasks_per_node = 1024;
/// Of a job with the group executor: its tasks, their plans, and what is kept of each one's events.
inline constexpr size_t group_tasks = 32;
inline constexpr size_t task_name_bytes = 128;
inline constexpr size_t task_plan_bytes = size_t{4} << 20;
inline constexpr size_t task_events = 10;
inline constexpr size_t task_detail_bytes = 120;
inline constexpr size_t folder_entries = 10'000;
/// The most that a job may ask for from TERM to KILL, unless the cluster's own is longer.
inline constexpr Duration own_kill_timeout = std::chrono::seconds{30};
/// Of one job: constraints other than equality, affinities and spreads.
inline constexpr size_t placement_rules = 64;
inline constexpr size_t dependencies = 10'000;
inline constexpr uint32_t retries = 100;
/// How often a job is run again because of its nodes' faults.
inline constexpr uint32_t requeues = 10;
/// Of one job, for whatever reason.
inline constexpr uint32_t attempts = 1000;
/// Of any duration, so that sums of times cannot overflow.
inline constexpr Duration longest_duration = std::chrono::days{36'500};
inline constexpr size_t unfinished_jobs = 2'000'000;
inline constexpr size_t connections_per_user = 1024;
inline constexpr size_t requests_per_connection = 256;
inline constexpr size_t tokens_per_user = 256;
inline constexpr Duration token_lifetime = std::chrono::days{366};
/// Of one user. Beyond the first number, those whose jobs have ended are dropped, oldest first.
inline constexpr size_t registrations_kept = 10'000;
inline constexpr size_t registrations = 100'000;
inline constexpr size_t registration_bytes = size_t{256} << 10;
inline constexpr size_t source_bytes = size_t{8} << 20;
inline constexpr uint64_t source_versions = 6;
inline constexpr uint32_t page_entries = 1000;
inline constexpr uint32_t output_chunk_bytes = 1U << 20;

}  // namespace troupe::limits
