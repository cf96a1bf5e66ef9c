#pragma once

// Troupe's records as Nomad's JSON.

#include "runtime/nomad/api/allocation.hpp"

namespace troupe::nomad {

// job_view.cpp
/// The source of that version. Of another user's job, or a version that is gone, only its outline.
Json source_of(const Gateway& gateway, const Registered& job, const Version& version);
Json outline_of(const Registered& job);
/// A source, with what a server adds.
Json job_view(const Registered& job, const Version& version, Json source);
/// These two need its Troupe jobs.
std::string_view status_of(const Registered& job);
Json job_stub(const Registered& job);
/// Counts each allocation, where a stub counts only the last of each array element.
Json job_summary(const Gateway& gateway, const Registered& job);

// allocation_view.cpp
Json allocation_stub(const Allocation& allocation, const std::string& cluster);
Json allocation_view(const Allocation& allocation, const std::string& cluster, Json job);

// node_view.cpp
/// Troupe knows only drains; one with this reason is Nomad's ineligibility.
inline constexpr std::string_view ineligibility = "marked ineligible";
Json node_stub(const NodeStatus& node);
Json node_view(const NodeStatus& node);

// placement_view.cpp
/// Nomad's account of why `unplaced` allocations with this spec find no node.
Json placement_failure(const JobSpec& spec, uint64_t unplaced,
                       const std::vector<NodeStatus>& nodes);
/// How many more of them the nodes have room for, up to `wanted`.
uint64_t room_for(const JobSpec& spec, uint64_t wanted, std::vector<NodeStatus>& nodes);

// diff_view.cpp
/// Between two sources, of which `before` may be null.
Json job_diff(const Json& before, const Json& after);

}  // namespace troupe::nomad
