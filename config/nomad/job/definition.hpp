#pragma once

// A Nomad job, read into Troupe's records.

#include <functional>

#include "protocol/records/api.hpp"

namespace troupe::config::nomad {

class Document;

/// What any user may know of a task, and of a group.
struct TaskOutline {
  std::string name;
  std::string driver;
  int64_t mhz = 0;
  int64_t memory_mib = 0;
  TROUPE_RECORD(TaskOutline, name, driver, mhz, memory_mib)
};

struct GroupOutline {
  std::string name;
  uint32_t count = 0;
  int64_t disk_mib = 0;
  std::vector<TaskOutline> tasks;
  TROUPE_RECORD(GroupOutline, name, count, disk_mib, tasks)
};

struct Group {
  GroupOutline outline;
  api::Submit allocation;  ///< One of them, with no environment.

  /// Those from the index `first` on.
  api::Submit allocations(uint32_t first) const;
};

TROUPE_ENUM(PayloadRule, optional, required, forbidden)

struct Parameters {
  PayloadRule payload = PayloadRule::optional;
  std::vector<std::string> required_meta;
  std::vector<std::string> optional_meta;
};

struct Definition {
  std::string id;
  std::string name;
  std::string space;  ///< Its namespace.
  std::string region;
  std::string pool;
  int32_t priority = 0;  ///< From 1 to 100.
  std::vector<std::string> datacenters;
  std::optional<Parameters> parameters;  ///< If it only serves to be dispatched.
  std::vector<Group> groups;
  /// As JSON, with every default and without what a server sets. It reads as the same job.
  std::string source;
  std::vector<std::string> warnings;
};

/// What the reader cannot know.
struct Setting {
  std::string space = "default";  ///< For a job that names none.
  /// Whether the cluster has an extension that can be this driver.
  std::function<bool(const std::string&)> has_driver = [](const std::string&) { return false; };
};

/// With or without the "Job" wrapper. Throws InputError.
Definition read_definition(Document& document, const Setting& setting);

/// Labels of the jobs that run a definition's groups.
inline constexpr std::string_view job_label = "nomad.job";  ///< Like "default/example".
inline constexpr std::string_view group_label = "nomad.group";

}  // namespace troupe::config::nomad
