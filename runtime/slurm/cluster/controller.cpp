// `scontrol ping`, `reconfigure` and `show config`.

#include "protocol/records/text.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/slurm/cluster/control.hpp"
#include "runtime/slurm/cluster/nodes.hpp"
#include "runtime/slurm/common/format.hpp"
#include "runtime/slurm/common/format_values.hpp"
#include "runtime/slurm/common/front.hpp"

namespace troupe::slurm::control {
namespace {

using Settings = std::map<std::string_view, std::string>;

std::string in_seconds(Duration span) {
  return std::to_string(std::chrono::ceil<std::chrono::seconds>(span).count()) + " sec";
}

std::string licenses_text(const ClusterConfig& config) {
  Words parts;
  for (const auto& [name, count] : config.licenses) {
    parts.push_back(name + ':' + std::to_string(count));
  }
  return join(parts, ",");
}

/// Slurm has one set of these. Of several pools, the first stands for all.
Settings power_settings(const ClusterConfig& config) {
  const auto pool = config.power.empty() ? PowerPool{} : config.power.begin()->second;
  return {{"ResumeFailProgram", pool.resume_failed},
          {"ResumeProgram", pool.resume},
          {"ResumeRate", std::to_string(pool.resume_rate) + " nodes/min"},
          {"ResumeTimeout", in_seconds(pool.resume_timeout)},
          {"SuspendProgram", pool.suspend},
          {"SuspendRate", std::to_string(pool.suspend_rate) + " nodes/min"},
          {"SuspendTime", config.power.empty() ? "INFINITE" : in_seconds(pool.idle)},
          {"SuspendTimeout", in_seconds(pool.suspend_timeout)}};
}

/// Those of Slurm's settings that have a meaning here.
Settings settings_of(const ClusterConfig& config) {
  const auto& hooks = config.hooks;
  const bool backfills = config.scheduling.backfill != Backfill::none;
  Settings settings{
      // Clients take this to mean that `sacct` works.
      {"AccountingStorageType", "accounting_storage/slurmdbd"},
      {"BatchStartTimeout", in_seconds(config.timeouts.start)},
      {"ClusterName", "troupe"},
      {"DefMemPerNode", "UNLIMITED"},
      {"EnforcePartLimits", "ANY"},
      {"Epilog", hooks.epilog},
      {"EpilogSlurmctld", hooks.job_ended},
      {"FirstJobId", "1"},
      {"GresTypes", std::string{gpu}},
      {"HealthCheckInterval", in_seconds(config.health.interval)},
      {"HealthCheckProgram", hooks.health_check},
      {"JobRequeue", "1"},
      {"KillWait", in_seconds(config.timeouts.kill)},
      {"Licenses", licenses_text(config)},
      {"MaxArraySize", std::to_string(limits::array_elements)},
      {"MaxJobCount", std::to_string(limits::unfinished_jobs)},
      {"MaxMemPerNode", "UNLIMITED"},
      {"MaxStepCount", std::to_string(limits::steps)},
      {"MaxTasksPerNode", std::to_string(limits::step_tasks_per_node)},
      {"MinJobAge", "300 sec"},
      {"MpiDefault", "pmi2"},
      {"PriorityDecayHalfLife", span_text(config.priority.half_life)},
      {"PriorityMaxAge", span_text(config.priority.max_age)},
      {"PriorityType", "priority/multifactor"},
      {"PriorityWeightAge", std::to_string(config.priority.age)},
      {"PriorityWeightFairShare", std::to_string(config.priority.fair_share)},
      {"Prolog", hooks.prolog},
      {"PrologEpilogTimeout", std::to_string(config.timeouts.hook / std::chrono::seconds{1})},
      {"ReturnToService", "2"},
      {"SLURM_VERSION", "22.05.8"},
      {"SchedulerType", backfills ? "sched/backfill" : "sched/builtin"},
      {"SelectType", "select/cons_tres"},
      {"SelectTypeParameters", "CR_CPU_MEMORY"},
      {"SlurmdTimeout", in_seconds(config.timeouts.lost)},
      {"TaskEpilog", hooks.task_epilog},
      {"TaskProlog", hooks.task_prolog}};
  settings.merge(power_settings(config));
  return settings;
}

/// A node's daemon answers the Ping by itself, and a controller lists jobs while it still starts.
void reach_controller() {
  client::Client client;
  client.set_patience({.retries = std::chrono::seconds{2}});
  client.call(api::Ping{});
  client.call(api::ListJobs{.limit = 1});
}

}  // namespace

int ping() {
  try {
    reach_controller();
  } catch (const std::exception& error) {
    cli::print("Slurmctld(primary) at troupe is DOWN\n");
    throw Failure{error_text(error.what())};
  }
  cli::print("Slurmctld(primary) at troupe is UP\n");
  return 0;
}

int reconfigure() {
  reach_controller();
  remark(
      "warning: no file is read again: every node has the configuration that was last applied; to "
      "change it, run `troupe config apply FILE`");
  return 0;
}

int show_config(const Words& words) {
  constexpr size_t key_width = 23;
  std::string text;
  for (const auto& [key, value] : settings_of(client::Client{}.call(api::Ping{}).config)) {
    if (!words.empty() && !same_letters(key, words.front())) continue;
    Column{.width = key_width, .suffix = " = "}.append_to(text, key);
    text += printable(or_null(value)) + '\n';
  }
  if (text.empty()) throw Failure{error_text("there is no setting '" + words.front() + '\'')};
  cli::print(words.empty() ? "Configuration data as of " + stamp_text(wall_clock()) + '\n' + text
                           : text);
  return 0;
}

}  // namespace troupe::slurm::control
