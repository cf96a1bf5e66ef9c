#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/job_text.hpp"
#include "runtime/cli/views/job_view.hpp"
#include "runtime/console/model/job_search.hpp"
#include "runtime/console/model/output_tail.hpp"
#include "runtime/console/pages/pages.hpp"

namespace troupe::console {
namespace {

constexpr const char* selected_job_topic = "selected job";
constexpr const char* jobs_in_view_topic = "jobs in view";

Style style_of(JobState state) {
  switch (state) {
    case JobState::pending: return ink::warning;
    case JobState::running: return ink::good;
    case JobState::starting:
    case JobState::stopping: return ink::special;
    case JobState::succeeded: return ink::accent;
    case JobState::cancelled: return ink::faint;
    default: return ink::bad;
  }
}

Row row_of_job(const api::JobView& view, Instant now) {
  Row row{std::to_string(view.job.id)};
  for (auto& text : cli::job_row(view.line(), now))
    row.cells.push_back({std::move(text), ink::plain});
  row.cells.at(static_cast<size_t>(JobOrder::state)).style = style_of(view.job.state);
  row.cells.back().style = ink::faint;
  return row;
}

Pane why_pane(const api::JobView& view, Instant now, size_t width) {
  const auto& wait = view.wait;
  Line why{{std::string{wait.reason ? name_of(*wait.reason) : name_of(view.job.state)},
            style_of(view.job.state)}};
  if (const auto detail = cli::detail_of(view); !detail.empty()) {
    why.push_back({": " + detail, ink::plain});
  }
  Pane pane{"Job " + to_text(view.job.ref()), {std::move(why)}};
  const auto add = [&](const char* label, const std::optional<Instant>& time) {
    if (time)
      pane.lines.push_back({{label, ink::accent}, {cli::local_text(*time, now), ink::plain}});
  };
  add("Expected start ", wait.expected_start);
  add("Deadline ", wait.deadline);
  std::ranges::move(timeline_of(view, now, width), std::back_inserter(pane.lines));
  return pane;
}

class JobsPage : public Page {
 public:
  JobsPage(api::ListJobs scope, std::string title)
      : scope_{std::move(scope)}, title_{std::move(title)} {}

  std::string title() const override { return title_; }

  Sheet sheet(const Scene& scene) override {
    using enum Column::Holds;
    now_ = scene.now;
    sweep_ = search_.seek(scope_, scene.filter, order_);
    Sheet sheet{
        .remark = (order_ == JobOrder::newest ? "newest first: " : "") + search_.remark(),
        .columns =
            {{"ID"}, {"NAME"}, {"USER"}, {"STATE"}, {"TIME", numbers}, {"NODES"}, {"REASON"}},
        .if_empty = instead_of_rows(scene.readings.problem(JobSearch::topic), search_.is_known(),
                                    why_empty(scene)),
        .has_applied_filter = true,
        .pane_height = std::min<size_t>(body_height(scene.size) * 11 / 20, 16)};
    if (order_ != JobOrder::newest) sheet.sorted_by = static_cast<size_t>(order_);
    sheet.rows.reserve(search_.found().size());
    for (const auto& job : search_.found()) sheet.rows.push_back(row_of_job(job.view, scene.now));
    return sheet;
  }

  Surroundings surroundings(const Scene& scene, const Focus& focus) override {
    Surroundings around{{sweep_}};
    if (search_.is_slow() && focus.selected) around.wants.push_back(want_in_view(focus));
    if (focus.selected) surround(around, scene, search_.found()[*focus.selected].view);
    bind_sorting(around.bindings, order_);
    if (scope_.node) return around;
    around.bindings.push_back({U'a', scope_.ended_too ? "unfinished" : "ended too",
                               Adjust{[this] { scope_.ended_too = !scope_.ended_too; }}});
    return around;
  }

  void take(const std::string& topic, const Readings& readings) override {
    output_.take(topic, readings);
    const auto* page = readings.get<api::JobPage>(topic);
    if (page == nullptr) return;
    topic == JobSearch::topic ? search_.take_page(*page, now_) : search_.update(*page);
  }

 private:
  const char* why_empty(const Scene& scene) const {
    if (!scene.filter.empty()) return "Nothing matches.";
    if (!scope_.ended_too) return "No unfinished jobs.";
    return scope_.elements_of ? "No element has started." : "No jobs.";
  }

  Want want_in_view(const Focus& focus) const {
    api::ListJobs some;
    for (auto i = focus.first; i < focus.end; ++i)
      some.ids.push_back(search_.found()[i].view.job.id);
    return {jobs_in_view_topic, std::move(some)};
  }

  void surround(Surroundings& around, const Scene& scene, const api::JobView& listed) {
    // Only this answer has the whole of why it waits.
    const auto* shown = scene.readings.get<api::JobView>(selected_job_topic);
    const bool is_current = shown != nullptr && shown->job.id == listed.job.id &&
                            shown->job.version >= listed.job.version;
    const auto& view = is_current ? *shown : listed;
    const auto ref = view.job.ref();
    around.wants.push_back({selected_job_topic, api::ShowJob{ref}, to_text(ref)});
    around.bindings.push_back({key::enter, "open", Open{[ref] { return job_page(ref); }}});
    bind_job(around.bindings, view.job);

    const auto want = output_.follow(view.job, OutputStream::out);
    if (want) around.wants.push_back(*want);
    Pane output{"Output", output_.lines(scene.size.height), true};
    if (const auto problem = output_.problem(scene.readings);
        !problem.empty() || output.lines.empty()) {
      const auto* none =
          view.job.array ? "Each element has its own; e lists them." : "None so far.";
      output.lines.push_back({instead_of_rows(problem, !want || output_.is_known(), none)});
    }
    around.panes = {why_pane(view, scene.now, pane_width(scene.size, 2)), std::move(output)};
  }

  api::ListJobs scope_;
  std::string title_;
  JobOrder order_ = JobOrder::id;
  JobSearch search_;
  Want sweep_;
  OutputTail output_;
  Instant now_;
};

}  // namespace

PagePointer jobs_page(api::ListJobs scope, std::string title) {
  return std::make_unique<JobsPage>(std::move(scope), std::move(title));
}

}  // namespace troupe::console
