#pragma once

// The readers of a job's parts.

#include "config/nomad/job/definition.hpp"
#include "config/nomad/job/document.hpp"

namespace troupe::config::nomad {

/// Where allocations may and should run. A job, its groups and their tasks each add to it.
struct Siting {
  std::vector<Constraint> constraints;
  std::vector<Affinity> affinities;
  std::vector<Spread> spreads;

  /// `circle` names the allocations that distinct_hosts and distinct_property count together.
  void read_constraints(Fields& owner, const std::string& circle);
  void read_affinities(Fields& owner);
  /// Their circles are left empty.
  void read_spreads(Fields& owner);
};

/// What a task takes from its group and its job.
struct Inheritance {
  const Setting* setting = nullptr;
  Table variables;
  Table meta;
  RestartRule restart;
  Duration kill_delay{};
  std::optional<std::string> payload;  ///< Of a dispatched job.
};

struct TaskReading {
  Task task;
  TaskOutline outline;
  Resources resources;
  std::string user;
};

TaskReading read_task(Fields& task, const Inheritance& inherited);
RestartRule read_restart_rule(Fields rule, const RestartRule& otherwise);
/// Refuses networks that have ports or are not the host's.
void check_networks(Fields& owner);

TaskFile read_template(Fields& fields);
/// Whether a path from a task's folder stays within its allocation's, as far as can be told yet.
bool stays_in_allocation(std::string_view path);

}  // namespace troupe::config::nomad
