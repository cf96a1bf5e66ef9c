// One actor: what it holds, and its messages as they come.

#include <deque>

#include "runtime/cli/inside/actor_text.hpp"
#include "runtime/console/pages/facts.hpp"
#include "runtime/console/pages/pages.hpp"

namespace troupe::console {
namespace {

Binding crashing(const std::string& path) {
  return {U'x', "crash", Deed{"crash " + path, api::CrashActor{path}}};
}

class ActorPage : public Page {
 public:
  explicit ActorPage(std::string path) : path_{std::move(path)} {}

  std::string title() const override { return path_; }

  Sheet sheet(const Scene& scene) override {
    const auto* actor = scene.readings.get<ActorDetail>(topic());
    return text_sheet(facts_in(actor != nullptr ? cli::actor_page(*actor, scene.now) : ""),
                      scene.readings.problem(topic()));
  }

  Surroundings surroundings(const Scene&, const Focus&) override {
    Surroundings around{{{topic(), api::ShowActor{path_}}}};
    bind_actor(around.bindings, path_);
    return around;
  }

 private:
  std::string topic() const { return "actor " + path_; }

  std::string path_;
};

class TracePage : public Page {
 public:
  explicit TracePage(std::string path) : path_{std::move(path)} {}

  std::string title() const override { return "Trace of " + path_; }

  Sheet sheet(const Scene& scene) override {
    auto sheet = text_sheet({lines_.begin(), lines_.end()}, scene.readings.problem(topic()));
    sheet.form = Sheet::Form::log;
    sheet.remark = is_paused_ ? "paused" : "live";
    if (sheet.legend.empty()) sheet.legend = {{cli::trace_heading(), ink::strong}};
    sheet.if_empty.text = "No message yet.";
    return sheet;
  }

  Surroundings surroundings(const Scene&, const Focus&) override {
    Surroundings around{.bindings = {{U' ', is_paused_ ? "go on" : "pause",
                                      Adjust{[this] { is_paused_ = !is_paused_; }}},
                                     crashing(path_)}};
    if (is_paused_) return around;
    around.wants.push_back(
        {topic(), api::TraceActor{path_, last_number_}, "", std::chrono::milliseconds{200}});
    return around;
  }

  void take(const std::string& answered, const Readings& readings) override {
    const auto* trace = readings.get<api::ActorTrace>(answered);
    if (trace == nullptr) return;
    for (const auto& message : trace->messages) {
      if (const auto gap = cli::trace_gap(last_number_, message)) add({"… " + *gap, ink::warning});
      add({cli::trace_line(message), ink::plain});
      last_number_ = message.number;
    }
  }

 private:
  std::string topic() const { return "trace " + path_; }

  void add(Span line) {
    constexpr size_t most_kept = 2000;
    if (lines_.size() == most_kept) lines_.pop_front();
    lines_.push_back({std::move(line)});
  }

  std::string path_;
  std::deque<Line> lines_;
  uint64_t last_number_ = 0;
  bool is_paused_ = false;
};

}  // namespace

PagePointer actor_page(std::string path) { return std::make_unique<ActorPage>(std::move(path)); }

PagePointer trace_page(std::string path) { return std::make_unique<TracePage>(std::move(path)); }

void bind_actor(std::vector<Binding>& bindings, const std::string& path) {
  bindings.push_back({U't', "trace", Open{[path] { return trace_page(path); }}});
  bindings.push_back(crashing(path));
}

}  // namespace troupe::console
