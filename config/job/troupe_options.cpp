#include "config/job/troupe_options.hpp"

#include "config/job/effects.hpp"
#include "config/job/environment.hpp"
#include "config/job/job_values.hpp"
#include "config/scan.hpp"
#include "config/slurm/effects.hpp"
#include "config/slurm/resource_values.hpp"
#include "config/values.hpp"
#include "protocol/records/executors.hpp"
#include "protocol/records/limits.hpp"

namespace troupe::config {
namespace {

void set_cpus(const Context& context, std::string_view value) {
  context.shape().millicpus_per_task = parse_cpus(value);
  context.shape().cpus_per_gpu.reset();
}

void set_memory(const Context& context, std::string_view value) {
  context.shape().memory = Memory{.bytes = parse_size(value)};
}

/// Replaces the GPUs of a script, in whichever way it asked for them.
void set_gpus(const Context& context, std::string_view value) {
  auto& shape = context.shape();
  for (auto* counts : {&shape.counted_per_node, &shape.counted_per_task, &shape.gpus_per_job}) {
    std::erase_if(*counts, [](const auto& item) { return cut(item.first, ':').first == gpu; });
  }
  shape.gpus_per_node = slurm::parse_gpus(value);
}

void set_nodes(const Context& context, std::string_view value) {
  context.shape().nodes = parse_integer(value, 1, limits::tasks);
  context.shape().most_nodes.reset();
}

void set_node(const Context& context, std::string_view value) {
  context.shape().hosts = effect::host_names(value);
  context.shape().needs_every_host = false;
  if (context.shape().hosts.empty()) fail_expecting("a node's name", value);
}

void set_exclusive(const Context& context, std::string_view) {
  context.request.spec.demand.exclusive = true;
}

void set_executor(const Context& context, std::string_view value) {
  if (value.empty() || (is_built_in_executor(value) && value != "process")) {
    fail_expecting("the name of an extension, or 'process'", value);
  }
  context.request.spec.executor = value;
}

void set_time(const Context& context, std::string_view value) {
  effect::time_limit(context, parse_time_limit(value));
}

void set_signal(const Context& context, std::string_view value) {
  if (!contains(value, '@')) fail_expecting("a signal and a duration, such as USR1@90s", value);
  const auto [signal, before] = cut(value, '@');
  context.policies().warning = WarningSignal{parse_signal(signal), parse_duration(before)};
}

void set_nice(const Context& context, std::string_view value) {
  context.request.nice = parse_priority(value);
}

void set_retries(const Context& context, std::string_view value) {
  context.policies().retries = parse_retries(value);
}

void set_retry_delay(const Context& context, std::string_view value) {
  context.policies().retry_delay = parse_duration(value);
}

void set_stop_after_disconnect(const Context& context, std::string_view value) {
  const auto patience = parse_duration(value);
  if (patience == Duration::zero()) fail_expecting("a duration above zero", value);
  context.policies().stop_after_disconnect = patience;
}

void add_variable(const Context& context, std::string_view value) {
  context.request.variables.push_back(checked_variable(value));
}

void set_key(const Context& context, std::string_view value) {
  if (value.size() > limits::key_bytes) {
    fail_expecting("a key of at most " + std::to_string(limits::key_bytes) + " bytes", value);
  }
  context.request.key = value;
}

void set_json(const Context& context, std::string_view) { context.request.json = true; }

void set_pty(const Context& context, std::string_view) { context.request.pty = true; }

/// On the command line, --help is answered before any option is applied.
void ignore_help(const Context& context, std::string_view) {
  context.warn("has no effect in a script");
}

constexpr Option valued(std::string_view name, std::string_view value_name, Effect effect,
                        std::string_view help, Takes takes = Takes::value) {
  return {.name = name, .takes = takes, .effect = effect, .note = help, .value_name = value_name};
}

constexpr Option worded(std::string_view name, std::string_view value_name, Effect effect,
                        std::string_view help) {
  return valued(name, value_name, effect, help, Takes::text);
}

constexpr Option flag(std::string_view name, Effect effect, std::string_view help,
                      char letter = 0) {
  return {.name = name, .letter = letter, .effect = effect, .note = help};
}

constexpr Option options[]{
    worded("name", "NAME", effect::name, "default: that of the script or program"),
    worded("comment", "TEXT", effect::comment, "a note to keep with the job"),
    valued("cpus", "N", set_cpus, "for each task; default 1"),
    valued("memory", "SIZE", set_memory, "on each node, like 512M; default none"),
    valued("gpus", "[TYPE:]N", set_gpus, "on each node"),
    worded("licenses", "NAME[:N],...", slurm::effect::licenses, "for the whole job"),
    valued("tasks", "N", effect::tasks, "default: one for each node"),
    valued("nodes", "N", set_nodes, "spread the tasks over this many"),
    valued("node", "NAMES", set_node, "run only there, like n1 or n[01-04]"),
    worded("exclude", "NAMES", effect::exclude, "never run there"),
    worded("constraint", "TERMS", effect::constraint, "like 'ib&(a100|h100)' or 'arch=x86_64'"),
    flag("exclusive", set_exclusive, "book all CPUs of its nodes"),
    valued("time", "LIMIT", set_time, "like 90s, 2h, 1:30:00 or unlimited"),
    valued("signal", "SIGNAL@DURATION", set_signal, "sent so long before the time limit"),
    valued("array", "INDICES", effect::array, "like 1-100:2%10 (step 2, ten at a time)"),
    worded("dependency", "TERMS", effect::dependency, "like afterok:12; ',' is and, '?' is or"),
    flag("hold", effect::hold, "wait for `troupe release`"),
    valued("begin", "TIME", effect::begin, "like 10m, 16:00 or 2031-06-30T16:00"),
    valued("priority", "N", effect::priority, "higher goes first; default 0"),
    valued("nice", "N", set_nice, "lower the priority by this much"),
    worded("partition", "NAME", effect::partition, "default: the cluster's default partition"),
    worded("account", "NAME", effect::account, "the account to charge"),
    worded("qos", "NAME", effect::qos, "the quality of service"),
    worded("reservation", "NAME", effect::reservation, "run on its nodes, in its time"),
    valued("retries", "N", set_retries, "after the job's own failure; default 0"),
    valued("retry-delay", "DURATION", set_retry_delay, "default 1s; doubles with each retry"),
    flag("no-requeue", effect::no_requeue, "do not run again if its node is lost"),
    valued("stop-after-disconnect", "DURATION", set_stop_after_disconnect,
           "stop if its node is cut off this long"),
    valued("executor", "NAME", set_executor, "the extension that runs it, as in a sandbox"),
    worded("chdir", "FOLDER", effect::folder, "default: the present folder"),
    worded("input", "FILE", effect::input, "default: /dev/null"),
    worded("output", "FILE", effect::output, "%j is the job, %A its array, %a its index"),
    worded("error", "FILE", effect::error, "default: with the output"),
    worded("env", "NAME=VALUE", add_variable, "set a variable; may be repeated"),
    worded("key", "KEY", set_key, "the same user and key give the same job"),
    flag("pty", set_pty, "for `troupe run`: give the command a terminal"),
    flag("dry-run", effect::dry_run, "show how the job reads; submit nothing"),
    flag("json", set_json, "print JSON"),
    flag("help", ignore_help, "show this text", 'h'),
};

}  // namespace

OptionTable troupe_options() { return options; }

std::string submission_options_help() { return help_text(options); }

}  // namespace troupe::config
