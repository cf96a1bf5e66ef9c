#pragma once

#include "protocol/records/node.hpp"

namespace troupe {

bool satisfies(const NodeStatus& node, const Constraint& constraint);

/// What is wrong with its patterns or versions, if anything is.
std::optional<std::string> fault_in(const Constraint& constraint);

/// To follow "a node", like "with the feature ib".
std::string to_text(const Constraint& constraint);

}  // namespace troupe
