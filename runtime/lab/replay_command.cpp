#include <fcntl.h>
#include <unistd.h>
#include <filesystem>

#include <algorithm>

#include "config/cluster_file.hpp"
#include "config/scan.hpp"
#include "config/values.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/read_word.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/table.hpp"
#include "runtime/lab/commands.hpp"
#include "runtime/posix/fd.hpp"
#include "runtime/replay/driver/replay.hpp"
#include "runtime/replay/model/cluster_history.hpp"
#include "runtime/replay/model/swf.hpp"
#include "runtime/replay/report/page.hpp"
#include "runtime/replay/report/summary.hpp"

namespace troupe::lab {
namespace {

using replay::Policy;
using replay::Schedule;
using replay::Workload;

struct ReplayOptions {
  std::string trace;  ///< Empty with --history.
  bool history = false;
  std::vector<Backfill> modes;
  std::vector<std::string> config_files;
  std::optional<int64_t> cpus;
  Instant since;
  std::optional<std::string> html;
  bool json = false;
};

Backfill backfill_named(const std::string& word) {
  if (const auto mode = enum_named<Backfill>(word)) return *mode;
  const auto& names = names_of<Backfill>;
  throw cli::UsageError{"--backfill: " + config::in_quotes(word) + " is not one of " +
                        join({names.begin(), names.end()}, ", ")};
}

ReplayOptions read_replay_options(const cli::Invocation& call) {
  ReplayOptions options;
  std::vector<std::string> modes;
  std::optional<std::string> cpus;
  std::optional<std::string> since;
  cli::Grammar grammar{call};
  if (std::ranges::count(call.words, "--history") == 0) {
    grammar.operand("TRACE", options.trace, "In Standard Workload Format; may be gzipped");
  }
  grammar.flag("--history", options.history, "Instead of a trace, this cluster's ended jobs")
      .list("--backfill", "MODE,...", modes, "none, easy, shortest or predictive")
      .list("--config", "FILE", options.config_files, "A cluster file to try; may be repeated")
      .option("--cpus", "N", cpus, "The size of a trace's machine, if not as its header says")
      .option("--since", "DURATION", since, "With --history: only jobs submitted since, like 30d")
      .option("--html", "FILE", options.html, "Write a page of plots that compares the policies")
      .json(options.json)
      .note("Each file is tried in each mode. It changes nothing, and a trace needs no daemon.")
      .parse();

  for (const auto& word : modes) options.modes.push_back(backfill_named(word));
  if (cpus && options.history) {
    throw cli::UsageError{"--cpus is for traces; to try more nodes, declare them in a --config"};
  }
  if (since && !options.history) throw cli::UsageError{"--since is only for --history"};
  if (cpus) {
    options.cpus = cli::read_word("--cpus", *cpus, [](const std::string& word) {
      return config::parse_integer(word, 1, replay::most_trace_cpus);
    });
  }
  if (since) {
    options.since = wall_clock() - cli::read_word("--since", *since, config::parse_duration);
  }
  auto inputs = options.config_files;
  inputs.push_back(options.trace);
  for (const auto& input : inputs) {
    std::error_code absent;
    if (!options.html || !std::filesystem::equivalent(*options.html, input, absent)) continue;
    throw cli::UsageError{"--html would overwrite " + input + ", which the replay reads"};
  }
  const size_t actual = options.history ? 1 : 0;
  const auto configs = std::max<size_t>(options.config_files.size() + actual, 1);
  if (configs * std::max<size_t>(modes.size(), 1) + actual > replay::most_schedules) {
    throw cli::UsageError{"at most " + std::to_string(replay::most_schedules) +
                          " policies can be compared; name fewer files or modes"};
  }
  return options;
}

Policy policy_in_file(const std::string& path, bool is_for_trace) {
  constexpr size_t most_bytes = size_t{16} << 20;
  const auto text = read_file(path, most_bytes + 1);
  if (text.size() > most_bytes) {
    throw std::runtime_error{path + " is larger than " + size_text(most_bytes) +
                             "; name a cluster file"};
  }
  Policy policy{path, config::read_cluster_file(path, text)};
  if (!is_for_trace) return policy;
  if (const auto changes = replay::fit_to_trace(policy.config); !changes.empty()) {
    cli::warn(path + ": a trace's machine is one node, so " + join(changes, ", "));
  }
  return policy;
}

std::vector<Policy> in_each_mode(std::vector<Policy> policies, const std::vector<Backfill>& modes) {
  if (modes.empty()) return policies;
  std::vector<Policy> variants;
  for (const auto& policy : policies) {
    for (const auto mode : modes) {
      auto& variant = variants.emplace_back(policy);
      variant.config.scheduling.backfill = mode;
      variant.name += policy.name.empty() ? "" : ", ";
      variant.name += name_of(mode);
    }
  }
  return variants;
}

/// Opened before the replays, so that none is wasted on a bad path, but emptied only after them.
Fd open_page(const std::string& path) {
  Fd file{::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)};
  if (!file) throw_errno("--html: cannot write " + path);
  return file;
}

void write_page(const Fd& file, const std::string& path, std::string_view page) {
  // Pipes and devices have no length.
  const bool is_empty = ::ftruncate(file.get(), 0) == 0 || errno == EINVAL;
  if (!is_empty || !write_all(file.get(), page)) throw_errno("--html: cannot write " + path);
}

void print_summaries(const Workload& workload, const std::vector<Schedule>& schedules, bool json) {
  std::vector<replay::Summary> summaries;
  summaries.reserve(schedules.size());
  for (const auto& schedule : schedules) {
    summaries.push_back(replay::summary_of(schedule, workload.skipped_count()));
  }
  if (json)
    return summaries.size() == 1 ? cli::print_json(summaries[0]) : cli::print_json(summaries);

  std::vector<std::vector<std::string>> rows(summaries.size() + 1);
  for (auto& [heading, cells, is_best] : replay::columns_of(summaries)) {
    rows[0].push_back(config::upper(heading));
    for (size_t i = 0; i < cells.size(); ++i) rows[i + 1].push_back(std::move(cells[i]));
  }
  cli::Table table;
  for (const auto& row : rows) table.add(row);
  cli::print(table.text());
}

}  // namespace

int replay(const cli::Invocation& call) {
  auto options = read_replay_options(call);
  std::vector<Policy> policies;
  policies.reserve(options.config_files.size() + 1);
  for (const auto& path : options.config_files) {
    policies.push_back(policy_in_file(path, !options.history));
  }

  cli::StatusLine status;
  Workload workload;
  std::vector<Schedule> schedules;
  if (options.history) {
    client::Client client;
    auto history = replay::read_history(client, options.since, [&](size_t jobs) {
      status.show("reading the history: " + counted(jobs, "job"));
    });
    if (history.workload.jobs.empty()) {
      throw std::runtime_error{
          "no job has run and ended in that time, so there is nothing to "
          "replay; see `troupe jobs --all`"};
    }
    workload = std::move(history.workload);
    schedules.push_back(std::move(history.actual));
    policies.insert(policies.begin(), {"in force", std::move(history.config)});
  } else {
    status.show("reading " + options.trace);
    workload = replay::read_swf(options.trace, options.cpus);
    if (policies.empty() && options.modes.empty()) options.modes = {SchedulingPolicy{}.backfill};
    if (policies.empty()) policies.emplace_back();
  }
  if (!workload.skipped.empty()) status.remark("skipped " + workload.skipped_text());
  const auto page = options.html ? open_page(*options.html) : Fd{};

  for (const auto& policy : in_each_mode(std::move(policies), options.modes)) {
    schedules.push_back(replay::replay(workload, policy, [&](size_t jobs, Instant at) {
      status.show(policy.name + ": " + std::to_string(jobs * 100 / workload.jobs.size()) + "% of " +
                  counted(workload.jobs.size(), "job") + ", at " + cli::local_text(at));
    }));
    for (auto& remark : replay::remarks_on(schedules.back())) status.remark(std::move(remark));
  }
  status.clear();
  print_summaries(workload, schedules, options.json);
  if (options.html) write_page(page, *options.html, replay::page_of(workload, schedules));
  return 0;
}

}  // namespace troupe::lab
