#pragma once

#include <map>
#include <string>
#include <vector>

#include "protocol/records/policy.hpp"

namespace troupe {

struct Timeouts {
  Duration heartbeat = std::chrono::seconds{5};
  Duration unresponsive = std::chrono::seconds{15};  ///< Silent this long: no new work.
  Duration lost = std::chrono::minutes{5};           ///< Silent this long: its jobs are lost.
  Duration start = std::chrono::seconds{30};         ///< For a node to accept an attempt.
  Duration hook = std::chrono::minutes{5};
  Duration kill = std::chrono::seconds{30};  ///< From TERM to KILL.
  TROUPE_RECORD(Timeouts, heartbeat, unresponsive, lost, start, hook, kill)
};

struct Access {
  std::vector<std::string> admins;  ///< Beside root and the daemon's own user.
  TROUPE_RECORD(Access, admins)
};

/// Each an absolute path, or empty.
struct Hooks {
  std::string submit;
  std::string prolog;
  std::string task_prolog;
  std::string task_epilog;
  std::string epilog;
  std::string job_ended;
  std::string health_check;
  TROUPE_RECORD(Hooks, submit, prolog, task_prolog, task_epilog, epilog, job_ended, health_check)
};

struct HealthPolicy {
  uint32_t quarantine_after = 3;                ///< Node-side launch failures in a row.
  Duration retry = std::chrono::seconds{30};    ///< Until the first probe; then it backs off.
  Duration interval = std::chrono::minutes{5};  ///< Between health checks that pass.
  TROUPE_RECORD(HealthPolicy, quarantine_after, retry, interval)
};

/// What the file says of some nodes. A node is in at most one group.
struct NodeGroup {
  std::vector<std::string> names;  ///< Expanded and sorted.
  std::optional<int64_t> cpus;
  std::optional<int64_t> memory_bytes;
  std::optional<int64_t> gpus;
  int64_t reserved_memory_bytes = 0;  ///< Kept back for the system.
  int32_t weight = 0;                 ///< Lighter nodes are filled, and booted, first.
  std::vector<std::string> features;
  std::map<std::string, std::string, std::less<>> attributes;
  std::string power;                   ///< The name of its PowerPool, or empty.
  std::vector<std::string> gpu_types;  ///< As in NodeFacts. If not empty, as many as `gpus`.
  TROUPE_RECORD(NodeGroup, names, cpus, memory_bytes, gpus, reserved_memory_bytes, weight, features,
                attributes, power, gpu_types)
};

struct PowerPool {
  std::string resume;
  std::string suspend;
  std::string resume_failed;
  Duration idle = std::chrono::minutes{10};
  Duration resume_timeout = std::chrono::minutes{10};
  Duration suspend_timeout = std::chrono::minutes{2};
  Duration retry = std::chrono::seconds{10};  ///< After a failure; then it backs off.
  uint32_t keep_warm = 0;                     ///< Idle nodes that stay on.
  uint32_t batch = 100;                       ///< The most nodes in one run of a program.
  uint32_t resume_rate = 300;                 ///< Nodes a minute.
  uint32_t suspend_rate = 60;
  std::string provider;  ///< The extension that does the three programs' work, or empty.
  TROUPE_RECORD(PowerPool, resume, suspend, resume_failed, idle, resume_timeout, suspend_timeout,
                retry, keep_warm, batch, resume_rate, suspend_rate, provider)
};

struct Partition {
  bool all_nodes = true;
  std::vector<std::string> nodes;  ///< Otherwise these: expanded and sorted.
  bool is_default = false;         ///< Exactly one partition is, if there are any.
  std::optional<Duration> max_time;
  ServiceClass service;  ///< Its limits have no `max_time` of their own.
  TROUPE_RECORD(Partition, all_nodes, nodes, is_default, max_time, service)
};

TROUPE_ENUM(RunsOn, controller, nodes, both)
// What becomes of a submission that an extension fails to judge.
TROUPE_ENUM(Fallback, refuse, accept)

/// A shared library that adds an actor to daemons.
struct ExtensionConfig {
  std::string library;  ///< An absolute path.
  RunsOn runs_on = RunsOn::controller;
  Duration deadline = std::chrono::seconds{5};  ///< For each call.
  Fallback fallback = Fallback::refuse;
  /// Its own table. Values of other kinds are kept as text, and nested keys have dots.
  std::map<std::string, std::vector<std::string>, std::less<>> settings;
  TROUPE_RECORD(ExtensionConfig, library, runs_on, deadline, fallback, settings)
};

/// The cluster file, read.
struct ClusterConfig {
  Timeouts timeouts;
  Access access;
  Hooks hooks;
  HealthPolicy health;
  std::vector<NodeGroup> nodes;
  std::map<std::string, PowerPool, std::less<>> power;
  std::map<std::string, Partition, std::less<>> partitions;
  SchedulingPolicy scheduling;
  PriorityPolicy priority;
  std::map<std::string, UserPolicy, std::less<>> users;  ///< "*" is for those who are not named.
  std::map<std::string, Account, std::less<>> accounts;
  std::map<std::string, Qos, std::less<>> qos;
  std::map<std::string, int64_t, std::less<>> licenses;
  std::map<std::string, AdvanceReservation, std::less<>> reservations;
  std::map<std::string, ExtensionConfig, std::less<>> extensions;
  TROUPE_RECORD(ClusterConfig, timeouts, access, hooks, health, nodes, power, partitions,
                scheduling, priority, users, accounts, qos, licenses, reservations, extensions)
};

/// A short fingerprint, to tell at a glance whether two daemons run the same configuration.
std::string hash_of(const ClusterConfig& config);

}  // namespace troupe
