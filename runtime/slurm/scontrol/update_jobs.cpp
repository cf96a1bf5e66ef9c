#include "config/job/begin_time.hpp"
#include "config/job/dependency_text.hpp"
#include "config/job/job_values.hpp"
#include "config/scan.hpp"
#include "config/values.hpp"
#include "protocol/records/labels.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/partitions.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/slurm/common/front.hpp"
#include "runtime/slurm/jobs/acting.hpp"
#include "runtime/slurm/scontrol/job_control.hpp"

namespace troupe::slurm::control {
namespace {

/// An update, and those of its parts that depend on the job.
struct Changes {
  command::Update update;
  std::optional<Duration> extension;  ///< Of the time limit. It may be negative.
  std::optional<Instant> end;
  bool holds = false;

  bool needs_record() const { return extension || end; }
};

using Value = std::string_view;

Duration whole_minutes(Value text) {
  const auto lowered = config::lower(text);
  if (lowered == "unlimited" || lowered == "infinite") return {};
  return std::chrono::ceil<std::chrono::minutes>(config::parse_clock_duration(text));
}

void set_time_limit(Changes& changes, Value text) {
  if (config::skip(text, "+")) {
    changes.extension = whole_minutes(text);
  } else if (config::skip(text, "-")) {
    changes.extension = -whole_minutes(text);
  } else {
    changes.update.time_limit = whole_minutes(text);
  }
}

void set_priority(Changes& changes, Value text) {
  const auto priority = config::parse_integer(text, 0, UINT32_MAX);
  changes.holds = priority == 0;
  if (!changes.holds)
    changes.update.priority = static_cast<int32_t>(std::min<int64_t>(priority, INT32_MAX));
}

void set_nice(Changes& changes, Value text) {
  constexpr int32_t usual = 100;
  changes.update.priority = -(text.empty() ? usual : config::parse_priority(text));
}

void set_dependencies(Changes& changes, Value text) {
  const bool lifts = text.empty() || text == "0";
  changes.update.dependencies = lifts ? Dependencies{} : config::parse_dependencies(text);
}

void set_memory(Changes& changes, Value text) {
  const auto bytes = config::parse_size(std::string{text} + (config::is_number(text) ? "M" : ""));
  changes.update.memory_bytes_per_node = bytes;
}

void set_comment(Changes& changes, Value text) {
  changes.update.labels.emplace().emplace(labels::comment, text);
}

void set_start(Changes& changes, Value text) {
  changes.update.begin = config::parse_begin_time(text, wall_clock());
}

void set_name(Changes& changes, Value text) { changes.update.name = config::parse_name(text); }

void set_throttle(Changes& changes, Value text) {
  changes.update.max_running = config::parse_integer(text, 0, limits::array_elements);
}

template <std::optional<std::string> command::Update::*field>
void set_text(Changes& changes, Value text) {
  changes.update.*field = text;
}

struct Setting {
  std::string_view key;
  size_t least;
  void (*set)(Changes&, Value);
};

constexpr Setting settings[]{
    {"Account", 1, set_text<&command::Update::account>},
    {"ArrayTaskThrottle", 10, set_throttle},
    {"Comment", 3, set_comment},
    {"CPUsPerTask", 4,
     [](Changes& changes, Value text) {
       changes.update.millicpus_per_task = config::parse_cpus(text);
     }},
    {"Dependency", 1, set_dependencies},
    {"EligibleTime", 2, set_start},
    {"EndTime", 2,
     [](Changes& changes, Value text) {
       changes.end = config::parse_begin_time(text, wall_clock());
     }},
    {"JobName", 4, set_name},
    {"MinMemoryNode", 10, set_memory},
    {"Name", 2, set_name},
    {"Nice", 2, set_nice},
    {"Partition", 2, set_text<&command::Update::partition>},
    {"Priority", 2, set_priority},
    {"QOS", 2, set_text<&command::Update::qos>},
    {"Requeue", 4,
     [](Changes& changes, Value text) {
       changes.update.requeue = config::parse_integer(text, 0, 1) == 1;
     }},
    {"StartTime", 3, set_start},
    {"StdErr", 6, set_text<&command::Update::error>},
    {"StdOut", 6, set_text<&command::Update::output>},
    {"TimeLimit", 5, set_time_limit},
};

void read_setting(const std::string& word, Changes& changes) {
  auto [key, text] = config::cut(word, '=');
  std::string value{text};
  // "TimeLimit+=5" is "TimeLimit=+5".
  if (key.ends_with('+') || key.ends_with('-')) {
    value.insert(0, 1, key.back());
    key.remove_suffix(1);
  }
  for (const auto& setting : settings) {
    if (!abbreviates(key, setting.key, setting.least)) continue;
    const bool is_relative = value.size() > text.size();
    const bool lacks_value = !config::contains(word, '=') && setting.key != "Nice";
    if (lacks_value || (is_relative && setting.key != "TimeLimit")) break;
    try {
      return setting.set(changes, value);
    } catch (const config::InputError& error) {
      throw Failure{error_text("Invalid " + std::string{setting.key} + " value: " + error.what())};
    }
  }
  throw Failure{"Update of this parameter is not supported: " + printable(word) +
                "\nRequest aborted"};
}

/// Sets the time limit that the changes come to for this job, or gives why there is none.
std::optional<std::string> settle_limit(const Changes& changes, const jobs::JobRow& row,
                                        command::Update& update) {
  const auto limit = row.policies().time_limit;
  if (changes.end) {
    const auto start = row.started();
    if (row.attempt == nullptr || !start) return "Job is not running";
    if (*changes.end < wall_clock() - std::chrono::seconds{1}) return "Invalid time specified";
    update.time_limit = std::max<Duration>(
        std::chrono::ceil<std::chrono::seconds>(*changes.end - *start), std::chrono::seconds{1});
  } else if (changes.extension) {
    if (!limit) return "There is no time limit to add to or take from";
    update.time_limit = *limit + *changes.extension;
    if (update.time_limit <= Duration{}) return "Time limit decrement is larger than the limit";
  }
  return std::nullopt;
}

std::optional<std::string> apply_changes(const Changes& changes, client::Client& client,
                                         const JobRef& job) {
  auto update = changes.update;
  if (update.partition) {
    if (const auto fault =
            cli::fault_in_partitions(*update.partition, client.call(api::Ping{}).config))
      return "Invalid partition name specified (" + *fault + ')';
  }
  if (changes.needs_record()) {
    if (!jobs::find_job(client, job)) return std::string{jobs::invalid_job_id};
    const auto row = jobs::JobRow::of(jobs::await_launch(client, job));
    if (auto refusal = settle_limit(changes, row, update)) return refusal;
  }
  if (!update.is_empty()) {
    if (auto refusal = jobs::try_to_act(client, job, update)) return refusal;
  }
  return changes.holds ? jobs::try_to_act(client, job, command::Hold{}) : std::nullopt;
}

}  // namespace

int update_jobs(const Words& words) {
  const auto has_key = [](std::string_view name, size_t least) {
    return [=](const std::string& word) {
      return abbreviates(config::cut(word, '=').first, name, least);
    };
  };
  // Without an id, the name says which jobs are meant.
  auto subject = std::ranges::find_if(words, has_key("JobId", 3));
  if (subject == words.end()) subject = std::ranges::find_if(words, has_key("JobName", 4));
  if (subject == words.end()) throw Failure{std::string{jobs::invalid_job_id}};

  Changes changes;
  for (const auto& word : words) {
    if (&word != &*subject) read_setting(word, changes);
  }
  if (words.size() == 1) throw Failure{"No changes specified"};
  return for_each_job({*subject}, [&](client::Client& client, const JobRef& job) {
    return apply_changes(changes, client, job);
  });
}

}  // namespace troupe::slurm::control
