#include "config/job/begin_time.hpp"
#include "config/job/dependency_text.hpp"
#include "config/job/job_values.hpp"
#include "config/job/option_reader.hpp"
#include "config/job/troupe_options.hpp"
#include "config/values.hpp"
#include "protocol/records/limits.hpp"

namespace troupe::config {
namespace {

constexpr Option field(std::string_view name, std::string_view value_name, std::string_view help) {
  return {.name = name, .takes = Takes::value, .note = help, .value_name = value_name};
}

constexpr Option fields[]{
    field("name", "NAME", "also while it runs"),
    field("time", "LIMIT", "like 2h or unlimited; also while it runs"),
    field("priority", "N", "higher goes first"),
    field("begin", "TIME", "like now, 10m or 16:00"),
    field("dependency", "TERMS", "replaces them all; none lifts them"),
    field("max-running", "N", "an array's throttle; 0 lifts it"),
    field("retries", "N", "after the job's own failure"),
    field("cpus", "N", "for each task"),
    field("memory", "SIZE", "on each node"),
    field("partition", "NAME", "with its time limit, if the job has none"),
    field("account", "NAME", "to charge"),
    field("qos", "NAME", "its class of service"),
};

void set(command::Update& update, std::string_view name, std::string_view value, Instant now) {
  if (name == "name") update.name = parse_name(value);
  if (name == "time") update.time_limit = parse_time_limit(value);
  if (name == "priority") update.priority = parse_priority(value);
  if (name == "begin") update.begin = parse_begin_time(value, now);
  if (name == "dependency") update.dependencies = parse_dependencies(value);
  if (name == "max-running") update.max_running = parse_integer(value, 0, limits::array_elements);
  if (name == "retries") update.retries = parse_retries(value);
  if (name == "cpus") update.millicpus_per_task = parse_cpus(value);
  if (name == "memory") update.memory_bytes_per_node = parse_size(value);
  if (name == "partition") update.partition = value;
  if (name == "account") update.account = value;
  if (name == "qos") update.qos = value;
}

}  // namespace

command::Update read_update(std::span<const std::string> options, Instant now) {
  Warnings about_spelling;
  const auto matches = take_options(options, fields, about_spelling);
  if (!options.empty()) fail_expecting("an option such as --time", options.front());
  if (matches.empty()) throw InputError{"say what to change, as with --time 2h; see --help"};
  command::Update update;
  for (const auto& match : matches) {
    try {
      set(update, match.option->name, match.value, now);
    } catch (const InputError& error) {
      match.place.refuse(error.what());
    }
  }
  return update;
}

OptionTable update_options() { return fields; }

std::string update_options_help() { return help_text(fields); }

}  // namespace troupe::config
