#include <algorithm>

#include "runtime/cli/inside/measures_text.hpp"
#include "runtime/console/pages/pages.hpp"

namespace troupe::console {
namespace {

constexpr const char* evaluations_topic = "evaluations";

/// Who waits stands out from why.
std::vector<Line> waiting_lines(const api::EvaluationList& list) {
  if (list.waiting.empty()) return lines_of("No job waits for the scheduler.", ink::faint);
  auto lines = lines_of(cli::waiting_text(list.waiting));
  for (size_t i = 0; i < lines.size(); i += 2) lines[i].front().style = ink::warning;
  return lines;
}

Row row_of_evaluation(const EvaluationSummary& evaluation) {
  Row row{std::to_string(evaluation.number)};
  for (auto& text : cli::evaluation_cells(evaluation)) {
    const auto style = text == "0" ? ink::faint : ink::plain;
    row.cells.push_back({std::move(text), style});
  }
  row.cells.back().style = ink::warning;
  return row;
}

/// Each page of the two asks alike.
Want evaluations_want() { return {evaluations_topic, api::ListEvaluations{}}; }

class WaitingPage : public Page {
 public:
  std::string title() const override { return "Left waiting"; }

  Sheet sheet(const Scene& scene) override {
    const auto* list = scene.readings.get<api::EvaluationList>(evaluations_topic);
    return text_sheet(list != nullptr ? waiting_lines(*list) : std::vector<Line>{},
                      scene.readings.problem(evaluations_topic));
  }

  Surroundings surroundings(const Scene&, const Focus&) override { return {{evaluations_want()}}; }
};

class EvaluationsPage : public Page {
 public:
  std::string title() const override { return "Evaluations"; }

  Sheet sheet(const Scene& scene) override {
    const auto* list = scene.readings.get<api::EvaluationList>(evaluations_topic);
    Sheet sheet{.remark = "newest first",
                .if_empty = instead_of_rows(scene.readings.problem(evaluations_topic),
                                            list != nullptr, "None so far."),
                .pane_height = body_height(scene.size) * 2 / 5};
    for (const auto heading : cli::evaluation_headings) {
      const bool is_rare = heading == "PREEMPTING" || heading == "BOOTING";
      const bool is_wordy = heading == "TIME" || heading == cli::evaluation_headings.back();
      sheet.columns.push_back({heading, is_wordy ? Column::Holds::words : Column::Holds::numbers,
                               is_rare ? Column::Need::if_room : Column::Need::always});
    }
    if (list == nullptr) return sheet;
    std::transform(list->evaluations.rbegin(), list->evaluations.rend(),
                   std::back_inserter(sheet.rows), row_of_evaluation);
    return sheet;
  }

  Surroundings surroundings(const Scene& scene, const Focus&) override {
    Surroundings around{
        {evaluations_want()},
        {{key::enter, "who waits", Open{[] { return std::make_unique<WaitingPage>(); }}}}};
    if (const auto* list = scene.readings.get<api::EvaluationList>(evaluations_topic)) {
      around.panes.push_back({"Left waiting by the latest pass", waiting_lines(*list)});
    }
    return around;
  }
};

}  // namespace

PagePointer evaluations_page() { return std::make_unique<EvaluationsPage>(); }

}  // namespace troupe::console
