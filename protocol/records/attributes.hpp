#pragma once

#include "protocol/records/node.hpp"

namespace troupe {

/// Every CPU counts as this much, whatever its clock.
inline constexpr int64_t mhz_per_cpu = 2500;

/// What the node has measured or the configuration declares, or else one of those that every node
/// has: "name", "id", "cpus", "total_mhz", "memory_bytes" and "datacenter". One that starts with
/// '=' is that very text.
std::optional<std::string> attribute_of(const NodeFacts& node, std::string_view attribute);

/// A hash that is the same on every machine and in every version.
uint64_t fingerprint(std::string_view text);
/// Like "0123abcd-0000-0000-0000-0123456789ab".
std::string uuid_text(uint64_t high, uint64_t low);
/// The attribute "id".
std::string node_id(std::string_view name);

}  // namespace troupe
