#include "runtime/slurm/jobs/job_row.hpp"

#include "config/job/layout.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/slurm/jobs/indices.hpp"

namespace troupe::slurm::jobs {
namespace {

const Attempt* present_attempt(const Job& job) {
  if (!job.outcome || job.attempts.empty()) return job.live_attempt();
  const auto& last = job.attempts.back();
  const bool cancelled_while_queued = job.state == JobState::cancelled && last.ended_at < job.since;
  return cancelled_while_queued ? nullptr : &last;
}

JobRow folded_row(const api::JobView& array, RangeSet elements) {
  const auto first = elements.runs.front().begin;
  api::JobView view{.job = element_of(array.job, first), .wait = array.wait, .tasks = array.tasks};
  auto& job = view.job;
  job.spec.array = array.job.spec.array;
  if (!job.is_queued()) view.wait = {.expected_start = job.not_before};
  auto row = JobRow::of(std::move(view));
  row.elements = std::move(elements);
  row.is_folded = true;
  return row;
}

}  // namespace

JobRow JobRow::of(api::JobView view) {
  JobRow row{std::make_shared<const api::JobView>(std::move(view))};
  row.attempt = present_attempt(row.job());
  return row;
}

std::string JobRow::label(std::string_view name) const {
  const auto found = job().spec.labels.find(name);
  return found == job().spec.labels.end() ? "" : found->second;
}

JobId JobRow::id() const {
  if (elements.empty()) return job().id;
  return is_folded ? job().payload_id() : elements.runs.front().begin;
}

std::optional<uint32_t> JobRow::index() const {
  if (elements.empty()) return job().ref().index;
  return job().spec.array.value().index_of(job().payload_id(), elements.runs.front().begin);
}

std::string JobRow::id_text() const {
  if (!is_folded) return to_text(JobRef{job().payload_id(), index()});
  return std::to_string(id()) + "_[" + indices_text() + ']';
}

std::string JobRow::indices_text() const {
  if (is_folded) return folded_indices(id(), job().spec.array.value(), elements);
  const auto own = index();
  return own ? std::to_string(*own) : "";
}

State JobRow::state() const {
  if (!is_superseded) return state_of(job().state);
  return outcome()->node_at_fault ? states::node_fail : states::requeued;
}

const Outcome* JobRow::outcome() const {
  const auto& outcome = is_superseded ? attempt->outcome : job().outcome;
  return outcome ? &*outcome : nullptr;
}

size_t JobRow::restarts() const {
  return attempt != nullptr ? attempt->number - 1 : job().attempts.size();
}

int64_t JobRow::points() const {
  return view->wait.priority ? view->wait.priority->points() : policies().priority;
}

int64_t JobRow::priority() const { return job().held ? 0 : std::max<int64_t>(points(), 1); }

Instant JobRow::submitted() const {
  if (restarts() == 0) return job().submitted_at;
  return job().attempts[restarts() - 1].ended_at.value_or(job().submitted_at);
}

std::optional<Instant> JobRow::eligible() const {
  if (attempt != nullptr) return std::max(submitted(), policies().begin.value_or(Instant{}));
  if (job().held || job().awaits_dependencies) return std::nullopt;
  return job().not_before.value_or(job().since);
}

std::optional<Instant> JobRow::started() const {
  if (attempt == nullptr) return ended();
  const auto running = attempt->began(Stage::running);
  return running ? running : attempt->began(Stage::dispatch);
}

std::optional<Instant> JobRow::ended() const {
  if (attempt != nullptr) return attempt->ended_at;
  return job().outcome ? std::optional{job().since} : std::nullopt;
}

std::optional<Instant> JobRow::expected_start() const {
  const auto start = started();
  return start ? start : view->wait.expected_start;
}

std::optional<Instant> JobRow::expected_end() const {
  if (const auto end = ended()) return end;
  const auto start = expected_start();
  const auto limit = policies().time_limit;
  return start && limit ? std::optional{*start + *limit} : std::nullopt;
}

Duration JobRow::waited() const { return shown_span(submitted(), started()); }

Duration JobRow::elapsed() const {
  const auto start = started();
  return start ? shown_span(*start, ended()) : Duration{};
}

std::optional<Duration> JobRow::time_left() const {
  const auto limit = policies().time_limit;
  return limit ? std::optional{std::max(*limit - elapsed(), Duration{})} : std::nullopt;
}

Resources JobRow::resources() const {
  return attempt != nullptr ? sum_of(attempt->shares) : config::total_of(demand());
}

size_t JobRow::nodes() const { return attempt != nullptr ? attempt->shares.size() : nodes_asked(); }

size_t JobRow::nodes_asked() const {
  if (demand().arrangement != Arrangement::scatter) return 1;
  size_t count = 0;
  for (const auto& chunk : demand().chunks) count += chunk.count;
  return count;
}

int64_t JobRow::tasks() const {
  int64_t count = 0;
  for (const auto& chunk : demand().chunks) count += int64_t{chunk.count} * chunk.tasks_each;
  return count;
}

int64_t JobRow::cpus_per_task() const {
  if (demand().chunks.empty()) return 1;
  const auto& chunk = demand().chunks.front();
  return whole_cpus(chunk.each.millicpus / std::max(chunk.tasks_each, 1U));
}

std::vector<JobRow> folded_rows(const api::JobView& array, const RangeSet& except) {
  const auto& progress = array.job.array.value();
  const RangeSet fates[]{difference(progress.unstarted, progress.blocked),
                         difference(progress.blocked, progress.stranded),
                         intersection(progress.blocked, progress.stranded), progress.withdrawn};
  std::vector<JobRow> rows;
  for (const auto& fate : fates) {
    auto elements = difference(fate, intersection(fate, except));
    if (!elements.empty()) rows.push_back(folded_row(array, std::move(elements)));
  }
  return rows;
}

void add_unfolded(const JobRow& row, std::vector<JobRow>& rows) {
  if (!row.is_folded) return rows.push_back(row);
  for (const auto& run : row.elements.runs) {
    for (auto id = run.begin; id < run.end; ++id)
      rows.push_back({.view = row.view, .elements = RangeSet::of(id)});
  }
}

std::vector<JobRow> earlier_runs(const JobRow& row) {
  std::vector<JobRow> runs;
  for (const auto& attempt : row.job().attempts) {
    if (&attempt != row.attempt)
      runs.push_back({.view = row.view, .attempt = &attempt, .is_superseded = true});
  }
  return runs;
}

int64_t whole_cpus(int64_t millicpus) { return config::divided_up(millicpus, millis_per_cpu); }

Resources sum_of(const std::vector<Share>& shares) {
  Resources sum;
  for (const auto& share : shares) sum += share.resources;
  return sum;
}

Duration shown_span(Instant start, std::optional<Instant> end) {
  using std::chrono::floor;
  using std::chrono::seconds;
  return cli::elapsed(floor<seconds>(start), floor<seconds>(end ? *end : wall_clock()));
}

}  // namespace troupe::slurm::jobs
