#pragma once

// A node in Nomad's terms.

#include "protocol/records/node.hpp"

namespace troupe::config::nomad {

inline constexpr std::string_view region = "global";
/// Whose API is served.
inline constexpr std::string_view api_version = "1.11.3";

/// Troupe's attribute for what stands between ${ and }, like "attr.kernel.name" or "meta.rack".
/// Unset if that is nothing of a node's.
std::optional<std::string> attribute_for(std::string_view name);

/// The other way: what Nomad calls that attribute.
std::string name_for(std::string_view attribute);

/// All that a node has, by those names.
std::map<std::string, std::string, std::less<>> node_values(const NodeFacts& node);

}  // namespace troupe::config::nomad
