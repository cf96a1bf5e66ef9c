// One job: all about it, and its output.

#include "protocol/records/text.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/job_text.hpp"
#include "runtime/cli/views/job_view.hpp"
#include "runtime/cli/views/table.hpp"
#include "runtime/console/model/output_tail.hpp"
#include "runtime/console/pages/facts.hpp"
#include "runtime/console/pages/pages.hpp"

namespace troupe::console {
namespace {

std::string topic_of_job(const JobRef& job) { return "job " + to_text(job); }

void add_section(std::vector<Line>& lines, const char* heading, std::vector<Line> section) {
  lines.emplace_back();
  lines.push_back({{heading, ink::heading}});
  std::ranges::move(section, std::back_inserter(lines));
}

std::string events_text(const api::EventPage& page) {
  cli::Table table;
  for (const auto& event : page.events) {
    table.add({cli::local_text(event.at), kind_of(event.what), describe(event.what)});
  }
  return table.text() + (page.next ? "`troupe events` has the rest\n" : "");
}

class JobPage : public Page {
 public:
  explicit JobPage(JobRef job) : job_{job} {}

  std::string title() const override { return "Job " + to_text(job_); }

  Sheet sheet(const Scene& scene) override {
    std::vector<Line> lines;
    if (const auto* view = scene.readings.get<api::JobView>(topic_of_job(job_))) {
      lines = facts_in(cli::job_page(*view, scene.now));
      add_section(lines, "Timeline", timeline_of(*view, scene.now, scene.size.width));
    }
    if (const auto* events = scene.readings.get<api::EventPage>(events_topic())) {
      add_section(lines, "Events", lines_of(events_text(*events)));
    }
    return text_sheet(std::move(lines), scene.readings.problem(topic_of_job(job_)));
  }

  Surroundings surroundings(const Scene& scene, const Focus&) override {
    Surroundings around{
        {{topic_of_job(job_), api::ShowJob{job_}}, {events_topic(), api::ListEvents{job_}}}};
    const auto* view = scene.readings.get<api::JobView>(topic_of_job(job_));
    if (view != nullptr) bind_job(around.bindings, view->job);
    return around;
  }

 private:
  std::string events_topic() const { return "events " + to_text(job_); }

  JobRef job_;
};

class OutputPage : public Page {
 public:
  explicit OutputPage(JobRef job) : job_{job} {}

  std::string title() const override {
    return (stream_ == OutputStream::out ? "Output of " : "Errors of ") + to_text(job_);
  }

  Sheet sheet(const Scene& scene) override {
    const auto* view = scene.readings.get<api::JobView>(topic_of_job(job_));
    want_ = view != nullptr ? output_.follow(view->job, stream_) : std::nullopt;
    auto sheet = text_sheet(output_.lines(), output_.problem(scene.readings));
    sheet.form = Sheet::Form::log;
    if (view == nullptr) return sheet;
    sheet.remark = name_of(view->job.state);
    if (!want_ || output_.is_known()) sheet.if_empty.text = "None so far.";
    return sheet;
  }

  Surroundings surroundings(const Scene&, const Focus&) override {
    const auto other = stream_ == OutputStream::out ? OutputStream::err : OutputStream::out;
    Surroundings around{{{topic_of_job(job_), api::ShowJob{job_}}},
                        {{U'e', other == OutputStream::err ? "errors" : "output",
                          Adjust{[this, other] { stream_ = other; }, true}}}};
    if (want_) around.wants.push_back(*want_);
    return around;
  }

  void take(const std::string& topic, const Readings& readings) override {
    output_.take(topic, readings);
  }

 private:
  JobRef job_;
  OutputStream stream_ = OutputStream::out;
  OutputTail output_;
  std::optional<Want> want_;
};

std::vector<cli::StageView> stages_to_show(const api::JobView& view, Instant now) {
  const auto& job = view.job;
  if (job.attempts.empty() || job.state == JobState::pending) {
    const auto start = job.outcome ? job.submitted_at : job.since;
    return {{Stage::queued, start, cli::elapsed(start, job.outcome ? job.since : now)}};
  }
  return cli::details_of(view, now).attempts.back().stages;
}

}  // namespace

PagePointer job_page(JobRef job) { return std::make_unique<JobPage>(job); }

PagePointer output_page(JobRef job) { return std::make_unique<OutputPage>(job); }

void bind_job(std::vector<Binding>& bindings, const Job& job) {
  const auto ref = job.ref();
  if (job.array) {
    bindings.push_back({U'e', "elements", Open{[ref] {
                          return jobs_page({.ended_too = true, .elements_of = ref.id},
                                           "Elements of " + to_text(ref));
                        }}});
  } else {
    bindings.push_back({U'l', "output", Open{[ref] { return output_page(ref); }}});
  }
  if (job.outcome) return;
  const auto which = (job.array ? " all of array " : " job ") + to_text(ref) + " of " +
                     printable(job.owner.name) + ", \"" +
                     cli::shortened(printable(job.spec.name), 28) + '"';
  const auto bind = [&](Key pressed, const std::string& verb, command::Any command) {
    bindings.push_back({pressed, verb, Deed{verb + which, api::Act{ref, std::move(command)}}});
  };
  bind(U'c', "cancel", command::Cancel{});
  if (job.held) {
    bind(U'r', "release", command::Release{});
  } else if (job.state == JobState::pending || job.array) {
    bind(U'h', "hold", command::Hold{.binds_owner = true});
  }
}

std::vector<Line> timeline_of(const api::JobView& view, Instant now, size_t width) {
  constexpr size_t label_width = 9;
  const auto axis = static_cast<int64_t>(std::clamp<size_t>(width, 30, 100) - 22);
  const auto stages = stages_to_show(view, now);
  Duration whole{1};
  for (const auto& stage : stages) whole += stage.seconds;
  std::vector<Line> lines;
  Duration before{};
  for (const auto& stage : stages) {
    const auto start = before * axis / whole;
    before += stage.seconds;
    const auto length = std::max<int64_t>(before * axis / whole + 1 - start, 1);
    const auto style = stage.stage == Stage::running  ? ink::good
                       : stage.stage == Stage::queued ? ink::warning
                                                      : ink::special;
    lines.push_back({{fitted(name_of(stage.stage), label_width), ink::plain},
                     {repeated("·", start), ink::faint},
                     {repeated("■", length), style},
                     {repeated("·", axis - start - length), ink::faint},
                     {' ' + to_text(stage.seconds), ink::plain}});
  }
  return lines;
}

}  // namespace troupe::console
