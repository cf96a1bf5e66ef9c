#pragma once

#include "protocol/records/resources.hpp"

namespace troupe::config {

/// Like "ib&(a100|h100)&rack!=r1": features, and attributes with = or !=. As in Slurm, ',' is '&',
/// and operators apply from left to right. Throws InputError.
std::vector<Constraint> parse_features(std::string_view text);

}  // namespace troupe::config
