#pragma once

// What the daemons' answers mean.

#include "protocol/records/node.hpp"
#include "runtime/cli/doctor/diagnosis.hpp"

namespace troupe::cli::doctor {

/// A daemon's checkup, and by this machine's clock when it was asked for and when it came.
struct Reading {
  checkup::Checkup checkup;
  Instant asked_at;
  Instant answered_at;
};

/// How a node differs from the controller: in version, configuration and clock.
checkup::Findings skew_between(const Reading& node, const Reading& controller);

/// What the controller knows to be wrong with a node.
checkup::Findings troubles_of(const NodeStatus& node);

}  // namespace troupe::cli::doctor
