#pragma once

#include "config/job/shape.hpp"

namespace troupe::config {

/// Sets the chunks of `demand`, and what it books on each node, from a settled shape.
void lay_out(const Shape& shape, Demand& demand);

/// All that `demand` books, with as few nodes as it may get.
Resources total_of(const Demand& demand);

}  // namespace troupe::config
