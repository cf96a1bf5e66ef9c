// The commands that show what the controller has measured: evaluations and metrics.

#include "runtime/cli/commands.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/inside/measures_text.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/table.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli {
namespace {

struct MetricsView : Metrics {
  std::vector<Duration> bucket_seconds;
  TROUPE_RECORD(MetricsView, at, unfinished, submitted, jobs_ended, attempts_ended, node_faults,
                longest_start_seconds, bucket_seconds, stages, start_latency, evaluations, commits,
                actors)
};

struct ShapeView {
  std::string first;
  std::string user;
  uint64_t jobs = 0;
  std::optional<WaitReason> reason;
  std::string detail;
  std::optional<Instant> since;
  std::optional<Instant> expected_start;
  TROUPE_RECORD(ShapeView, first, user, jobs, reason, detail, since, expected_start)
};

struct EvaluationsView {
  std::vector<EvaluationSummary> evaluations;
  std::vector<ShapeView> waiting;
  TROUPE_RECORD(EvaluationsView, evaluations, waiting)
};

EvaluationsView view_of_evaluations(const api::EvaluationList& list) {
  EvaluationsView view{list.evaluations};
  view.waiting.reserve(list.waiting.size());
  for (const auto& [first, user, jobs, wait] : list.waiting) {
    view.waiting.push_back(
        {to_text(first), user, jobs, wait.reason, wait.detail, wait.since, wait.expected_start});
  }
  return view;
}

std::string page_of_evaluations(const api::EvaluationList& list) {
  Table table{{evaluation_headings.begin(), evaluation_headings.end()}};
  for (const auto& evaluation : list.evaluations) table.add(evaluation_cells(evaluation));
  return table.text() + (list.waiting.empty() ? "" : '\n' + waiting_text(list.waiting));
}

}  // namespace

int commands::evaluations(const Invocation& call) {
  bool json = false;
  Grammar{call}
      .json(json)
      .note("Jobs that ask for the same thing on the same terms share a shape, and one verdict.")
      .parse();

  const auto list = client::Client{}.call(api::ListEvaluations{});
  json ? print_json(view_of_evaluations(list)) : print(page_of_evaluations(list));
  return 0;
}

int commands::metrics(const Invocation& call) {
  bool json = false;
  Grammar{call}.json(json).note("Sums begin when the controller starts.").parse();

  MetricsView metrics{client::Client{}.call(api::ShowMetrics{})};
  for (const auto bound : Histogram::bounds) metrics.bucket_seconds.emplace_back(bound);
  json ? print_json(metrics) : print(metrics_page(metrics));
  return 0;
}

}  // namespace troupe::cli
