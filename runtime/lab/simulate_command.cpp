#include <array>
#include <charconv>

#include "protocol/records/hashing.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/lab/commands.hpp"
#include "runtime/simulation/simulation.hpp"

namespace troupe::lab {
namespace {

struct SeedRange {
  uint64_t first = 0;
  uint64_t last = 0;
};

struct SimulationSummary {
  uint64_t seeds = 0;
  uint64_t jobs = 0;
  uint64_t faults = 0;
  uint64_t violations = 0;
  std::string trace_hash;
  TROUPE_RECORD(SimulationSummary, seeds, jobs, faults, violations, trace_hash)
};

SeedRange seeds_named(std::string_view text) {
  const auto dash = text.find('-');
  const auto first = parse_number<uint64_t>(text.substr(0, dash));
  const auto last = dash == text.npos ? first : parse_number<uint64_t>(text.substr(dash + 1));
  if (first && last && *first <= *last) return {*first, *last};
  throw cli::UsageError{"--seeds: '" + std::string{text} +
                        "' is neither a seed like 7 nor an ascending range like 1-100"};
}

std::string hash_text(uint64_t hash) {
  std::array<char, 16> digits{};
  auto* end = std::to_chars(digits.begin(), digits.end(), hash, 16).ptr;
  return std::string(digits.end() - end, '0').append(digits.begin(), end);
}

std::string counts_text(const SimulationSummary& summary) {
  return counted(summary.seeds, "seed") + ", " + counted(summary.jobs, "job") + ", " +
         counted(summary.faults, "fault") + ", " + counted(summary.violations, "violation");
}

SimulationSummary run_seeds(SeedRange seeds, bool with_history) {
  std::function<void(std::string_view)> narrator;
  if (with_history) narrator = [](std::string_view line) { cli::print(std::string{line} + '\n'); };
  SimulationSummary summary;
  uint64_t hash = 0;
  cli::StatusLine progress;
  for (auto seed = seeds.first;; ++seed) {
    const auto name = "seed " + std::to_string(seed);
    with_history ? narrator("==== " + name)
                 : progress.show(name + " of " + std::to_string(seeds.last) + "; so far " +
                                 counts_text(summary));
    const auto report = simulation::simulate(seed, narrator);
    ++summary.seeds;
    summary.jobs += report.jobs;
    summary.faults += report.faults;
    hash = fnv1a(hash_text(report.trace_hash), hash);
    if (report.violation) {
      ++summary.violations;
      progress.remark(name + ": " + verdict_text(*report.violation) +
                      "; see `troupe simulate --seeds " + std::to_string(seed) + " --history`");
    }
    if (seed == seeds.last) break;
  }
  summary.trace_hash = hash_text(hash);
  return summary;
}

}  // namespace

int simulate(const cli::Invocation& call) {
  std::optional<std::string> seeds;
  bool history = false;
  bool json = false;
  cli::Grammar{call}
      .option("--seeds", "A-B", seeds, "The seeds to run, or just one (default: 1-10)")
      .flag("--history", history, "Print all that happens")
      .json(json)
      .note(
          "Each seed draws a cluster, a workload and faults, and runs the real actors on a\n"
          "virtual clock. It needs no daemon. The exit code is 1 if a promise is broken.")
      .parse();
  if (history && json) throw cli::UsageError{"--history is text; use it without --json"};
  const auto summary = run_seeds(seeds_named(seeds.value_or("1-10")), history);
  json ? cli::print_json(summary)
       : cli::print(counts_text(summary) + "; trace " + summary.trace_hash + '\n');
  return summary.violations == 0 ? 0 : 1;
}

}  // namespace troupe::lab
