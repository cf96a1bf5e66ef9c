#pragma once

#include <string_view>

#include "protocol/records/launch.hpp"

namespace troupe::shepherd {

/// The place of one node among an attempt's nodes.
struct Placement {
  size_t index = 0;
  Share share;
};

/// With an empty share if the attempt holds nothing on that node.
inline Placement placement_on(std::string_view node, const LaunchSpec& launch) {
  for (size_t i = 0; i < launch.shares.size(); ++i) {
    if (launch.shares[i].node == node) return {i, launch.shares[i]};
  }
  return {};
}

/// The job as users name it.
inline JobRef job_ref(const LaunchSpec& launch) {
  if (launch.element) return {launch.element->array, launch.element->index};
  return {launch.step.attempt.job};
}

}  // namespace troupe::shepherd
