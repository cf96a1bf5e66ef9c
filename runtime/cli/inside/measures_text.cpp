#include "runtime/cli/inside/measures_text.hpp"

#include "protocol/records/text.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/table.hpp"

namespace troupe::cli {
namespace {

/// Like "3 failed, 7 succeeded".
std::string counts_text(const std::map<std::string, uint64_t, std::less<>>& counts) {
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [name, count] : counts) parts.push_back(std::to_string(count) + ' ' + name);
  return join(parts, ", ");
}

/// The bound of the bucket in which that share of the times is reached.
std::string percentile_text(const Histogram& times, uint64_t percent) {
  uint64_t seen = 0;
  for (size_t i = 0; i < std::min(times.counts.size(), Histogram::bounds.size()); ++i) {
    seen += times.counts[i];
    if (seen * 100 >= times.count * percent) return fine_text(Duration{Histogram::bounds[i]});
  }
  return "longer";
}

std::string times_table(const Metrics& metrics) {
  Table table{{"TIME OF", "COUNT", "MEAN", "50% WITHIN", "99% WITHIN"}};
  const auto add = [&](const std::string& name, const Histogram& times) {
    if (times.count == 0) return table.add({name, "0", "-", "-", "-"});
    table.add({name, std::to_string(times.count),
               fine_text(times.seconds / static_cast<int64_t>(times.count)),
               percentile_text(times, 50), percentile_text(times, 99)});
  };
  add("start latency", metrics.start_latency);
  add("evaluation", metrics.evaluations);
  add("commit", metrics.commits);
  for (const auto stage : names_of<Stage>) {
    const auto found = metrics.stages.find(stage);
    if (found != metrics.stages.end()) add("stage " + found->first, found->second);
  }
  return table.text();
}

std::string unfinished_text(const Metrics& metrics) {
  std::map<std::string, uint64_t, std::less<>> counts;
  for (const auto& count : metrics.unfinished) {
    std::string name{name_of(count.state)};
    if (count.reason) name.append(" (").append(name_of(*count.reason)) += ')';
    counts[name] += count.jobs;
  }
  return counts.empty() ? "none" : counts_text(counts);
}

std::string kinds_table(const Metrics& metrics) {
  Table table{{"KIND", "ACTORS", "MAILBOX", "PROCESSED", "BUSY", "RESTARTS"}};
  for (const auto& kind : metrics.actors) {
    table.add({kind.kind, std::to_string(kind.actors), std::to_string(kind.mailbox),
               std::to_string(kind.processed), fine_text(kind.busy_seconds),
               std::to_string(kind.restarts)});
  }
  return table.text();
}

}  // namespace

std::string fine_text(Duration duration) {
  const bool is_brief = duration > Duration::zero() && duration < std::chrono::milliseconds{1};
  return is_brief ? std::to_string(duration.count()) + "us" : to_text(duration);
}

std::string time_of_day(Instant instant) {
  const auto local = local_text(instant);
  const auto exact = to_text(instant);
  return local.substr(local.find(' ') + 1) + exact.substr(exact.find('.'), 4);
}

uint64_t jobs_in(const Metrics& metrics, JobState state) {
  uint64_t jobs = 0;
  for (const auto& count : metrics.unfinished) jobs += count.state == state ? count.jobs : 0;
  return jobs;
}

uint64_t jobs_ended(const Metrics& metrics) {
  uint64_t jobs = 0;
  for (const auto& entry : metrics.jobs_ended) jobs += entry.second;
  return jobs;
}

std::string metrics_page(const Metrics& metrics) {
  Table facts;
  facts.add_fact("Unfinished", unfinished_text(metrics));
  facts.add_fact("Submitted", std::to_string(metrics.submitted));
  facts.add_fact("Jobs ended", counts_text(metrics.jobs_ended));
  facts.add_fact("Attempts ended", counts_text(metrics.attempts_ended));
  facts.add_fact("Node faults", std::to_string(metrics.node_faults));
  if (metrics.longest_start_seconds > Duration::zero()) {
    facts.add_fact("Longest start", fine_text(metrics.longest_start_seconds) + " so far");
  }
  return join({facts.text(), times_table(metrics), kinds_table(metrics)}, "\n");
}

std::vector<std::string> evaluation_cells(const EvaluationSummary& evaluation) {
  return {std::to_string(evaluation.number),
          time_of_day(evaluation.at),
          fine_text(evaluation.seconds),
          std::to_string(evaluation.placed),
          std::to_string(evaluation.reserved),
          std::to_string(evaluation.preempting),
          std::to_string(evaluation.awaiting_boot),
          counts_text(evaluation.shapes_waiting)};
}

std::string waiting_text(const std::vector<WaitingShape>& shapes) {
  std::string text;
  for (const auto& shape : shapes) {
    text.append(counted(shape.jobs, "job")).append(" of ").append(printable(shape.user));
    text.append(", from ").append(to_text(shape.first));
    if (shape.wait.reason) text.append(": ").append(name_of(*shape.wait.reason));
    text.append("\n  ").append(printable(shape.wait.detail)) += '\n';
  }
  return text;
}

}  // namespace troupe::cli
