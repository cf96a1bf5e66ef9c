#include <algorithm>

#include "config/nomad/job/parts.hpp"
#include "config/scan.hpp"
#include "config/values.hpp"
#include "protocol/records/attributes.hpp"

namespace troupe::config::nomad {
namespace {

using namespace std::chrono_literals;

constexpr int64_t most_mhz = int64_t{1} << 32;
constexpr int64_t most_mib = int64_t{1} << 32;

/// What Nomad makes of a key that cannot name a variable.
std::string variable_name(std::string name) {
  const auto is_odd = [](char c) { return !is_letter(c) && !is_digit(c) && c != '.'; };
  if (!contains(name, "${")) std::ranges::replace_if(name, is_odd, '_');
  return name;
}

void read_driver(Fields& task, const Setting& setting, TaskReading& reading) {
  auto& plan = *reading.task.plan;
  const auto& driver = reading.outline.driver = task.text("Driver");
  const bool is_plain = driver == "raw_exec";
  if (driver.empty()) task.refuse("Driver", "a task needs a driver, such as raw_exec");
  if (!is_plain && !setting.has_driver(driver)) {
    task.refuse("Driver", "the driver " + in_quotes(driver) +
                              " is not supported; use raw_exec, or name an extension of the nodes");
  }
  auto config = task.object("Config");
  const auto command = config.text("command");
  plan.command = config.texts("args");
  if (!command.empty()) plan.command.insert(plan.command.begin(), command);
  plan.folder = config.text("work_dir");
  if (is_plain) {
    for (const auto* name : {"cgroup_v1_override", "cgroup_v2_override", "oom_score_adj"}) {
      config.warn_of_any(name);
    }
    for (const auto& name : config.unread()) config.refuse(name, "is no option of raw_exec here");
    if (command.empty()) config.refuse("command", "raw_exec needs a command");
  }
  const auto* written = task.find("Config");
  config.settled() = written != nullptr ? *written : Json::object();
  if (is_plain) return;
  plan.driver = driver;
  plan.driver_config = config.settled().dump();
}

void read_devices(Fields& resources, Resources& booked) {
  for (auto& device : resources.list("Devices")) {
    const auto name = device.text("Name");
    const auto parts = split(name, "/");
    if (parts[parts.size() > 1 ? 1 : 0] != gpu) device.refuse("Name", "the only devices are GPUs");
    const auto count = device.number("Count", 1, 1, 1024);
    booked.counted[std::string{gpu}] += count;
    if (parts.size() > 2) booked.counted[(std::string{gpu} + ':').append(parts[2])] += count;
    device.refuse_any("Constraints", "ask for a type of GPU by name, as in nvidia/gpu/a100");
    device.warn_of_any("Affinities");
  }
}

void read_resources(Fields resources, TaskReading& reading) {
  auto& [name, driver, mhz, memory_mib] = reading.outline;
  const auto cores = resources.number("Cores", 0, 0, most_mhz / mhz_per_cpu);
  mhz = resources.number("CPU", cores > 0 ? 0 : 100, 0, most_mhz);
  if (cores > 0 && mhz > 0) resources.refuse("Cores", "a task can ask for cpu or cores, not both");
  if (cores > 0) mhz = cores * mhz_per_cpu;
  if (mhz == 0) resources.settled()["CPU"] = mhz = 100;
  memory_mib = resources.number("MemoryMB", 300, 0, most_mib);
  if (memory_mib == 0) resources.settled()["MemoryMB"] = memory_mib = 300;
  if (memory_mib < 10) resources.refuse("MemoryMB", "the minimum is 10");
  reading.resources = {(mhz * millis_per_cpu + mhz_per_cpu - 1) / mhz_per_cpu, memory_mib << 20};
  read_devices(resources, reading.resources);
  check_networks(resources);
  resources.warn_of_any("MemoryMaxMB", "has no effect: `memory` is the limit");
  resources.pass_over({"DiskMB", "IOPS", "SecretsMB"});
  resources.warn_of_unread();

  auto& variables = reading.task.plan->variables;
  variables["NOMAD_CPU_LIMIT"] = std::to_string(mhz);
  variables["NOMAD_MEMORY_LIMIT"] = std::to_string(memory_mib);
}

void read_ending(Fields& task, TaskPlan& plan, Duration group_delay) {
  try {
    const auto name = task.text("KillSignal");
    plan.kill_signal = parse_signal(name.empty() ? "INT" : name);
  } catch (const InputError& error) {
    task.refuse("KillSignal", error.what());
  }
  plan.kill_delay = group_delay + task.duration("ShutdownDelay");
  plan.kill_timeout = task.duration("KillTimeout", 5s);
  if (plan.kill_delay + plan.kill_timeout > limits::own_kill_timeout) {
    task.warn("KillTimeout", "is cut to " + to_text(limits::own_kill_timeout) +
                                 ", or to the cluster's `timeouts.kill` if that is longer");
  }
}

void read_role(Fields& task, TaskPlan& plan) {
  plan.is_leader = task.flag("Leader");
  if (!task.says_anything("Lifecycle")) return;
  auto lifecycle = task.object("Lifecycle");
  const auto hook = lifecycle.choice("Hook", {"prestart", "poststart", "poststop"}, "");
  plan.phase = hook == "prestart"    ? TaskPhase::before
               : hook == "poststart" ? TaskPhase::alongside
                                     : TaskPhase::after;
  plan.is_sidecar = lifecycle.flag("Sidecar") && plan.phase != TaskPhase::after;
}

LogRule read_log_rule(Fields logs) {
  const auto files = logs.number("MaxFiles", 10, 1, 1000);
  const auto mib = logs.number("MaxFileSizeMB", 10, 1, 1 << 20);
  logs.pass_over({"Enabled"});
  const bool is_disabled = logs.flag("Disabled");
  logs.warn_of_unread();
  return {is_disabled ? 0 : static_cast<uint32_t>(files), static_cast<uint64_t>(mib) << 20};
}

void read_files(Fields& task, const Inheritance& inherited, TaskPlan& plan) {
  if (task.says_anything("DispatchPayload")) {
    auto target = task.object("DispatchPayload");
    const auto path = "local/" + target.text("File");
    if (!stays_in_allocation(path)) {
      target.refuse("File", "the destination escapes the allocation's directory");
    }
    if (inherited.payload) plan.files.push_back({path, {{*inherited.payload}}});
  }
  for (auto& fields : task.list("Templates")) plan.files.push_back(read_template(fields));
}

void check_the_unsupported(Fields& task) {
  task.refuse_any("Artifacts", "artifacts are not supported; fetch them in a prestart task");
  task.refuse_any("Services", "services are not supported");
  task.refuse_any("VolumeMounts", "volumes are not supported; tasks see the node's file systems");
  task.refuse_any("Secrets", "secret providers are not supported");
  task.refuse_any("CSIPluginConfig", "CSI plugins are not supported");
  task.refuse_any("Schedule", "task schedules are not supported");
  if (task.find("Vault") != nullptr) task.refuse("Vault", "Vault is not supported");
  for (const auto* name : {"Actions", "Identities", "ScalingPolicies"}) task.warn_of_any(name);
  // A server gives every task one, which it only sees if it asks.
  if (const auto* identity = task.find("Identity"); identity != nullptr && identity->is_object()) {
    if (identity->contains("Env") &&
        (identity->at("Env") == true || identity->value("File", Json{}) == true)) {
      task.warn("Identity", "has no effect: tasks get no workload identity");
    }
  }
  task.pass_over({"Consul", "Kind"});
}

}  // namespace

RestartRule read_restart_rule(Fields rule, const RestartRule& otherwise) {
  RestartRule restart{
      static_cast<uint32_t>(rule.number("Attempts", otherwise.attempts, 0, 1'000'000)),
      rule.duration("Interval", otherwise.interval), rule.duration("Delay", otherwise.delay),
      rule.choice("Mode", {"fail", "delay"}, otherwise.persists ? "delay" : "fail") == "delay"};
  if (restart.interval < 5s) rule.refuse("Interval", "must be at least 5s");
  if (restart.persists && restart.attempts == 0) {
    rule.refuse("Mode", "`delay` with no attempts would never start the task again; use `fail`");
  }
  rule.pass_over({"RenderTemplates"});
  rule.warn_of_unread();
  return restart;
}

void check_networks(Fields& owner) {
  for (auto& network : owner.list("Networks")) {
    for (const auto* ports : {"DynamicPorts", "ReservedPorts"}) {
      network.refuse_any(ports, "Troupe gives out no network ports");
    }
    if (network.text("Mode", "host") != "host") {
      network.refuse("Mode", "tasks use the host's network");
    }
    network.pass_over({"MBits"});
    network.warn_of_unread();
  }
}

TaskReading read_task(Fields& task, const Inheritance& inherited) {
  TaskReading reading{.task{.name = task.text("Name"), .plan = TaskPlan{}}};
  auto& plan = *reading.task.plan;
  const auto& name = reading.outline.name = reading.task.name;
  if (name.empty() || name == "alloc" || name == "." || name == ".." || contains(name, '/') ||
      name.size() > limits::task_name_bytes) {
    task.refuse("Name", "a task needs a name that can name a folder, and is not 'alloc'");
  }
  read_driver(task, *inherited.setting, reading);
  check_the_unsupported(task);
  reading.user = task.text("User");
  plan.variables = inherited.variables;
  read_resources(task.object("Resources"), reading);

  auto meta = task.table("Meta");
  meta.insert(inherited.meta.begin(), inherited.meta.end());
  for (const auto& [key, value] : meta) {
    plan.variables[variable_name("NOMAD_META_" + upper(key))] = value;
    plan.variables[variable_name("NOMAD_META_" + key)] = value;
  }
  for (const auto& [key, value] : task.table("Env")) {
    if (!key.empty()) plan.variables[variable_name(key)] = value;
  }
  read_files(task, inherited, plan);
  plan.restart = read_restart_rule(task.object("RestartPolicy"), inherited.restart);
  plan.logs = read_log_rule(task.object("LogConfig"));
  read_ending(task, plan, inherited.kill_delay);
  read_role(task, plan);
  return reading;
}

}  // namespace troupe::config::nomad
