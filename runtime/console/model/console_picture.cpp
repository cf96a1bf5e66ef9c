// The lines around every page.

#include <algorithm>

#include "protocol/records/text.hpp"
#include "runtime/cli/inside/measures_text.hpp"
#include "runtime/console/model/console.hpp"

namespace troupe::console {

Grid Console::picture() const {
  Frame frame{tabs_line(),      summary_line(),      title_line(), visit().sheet(),
              visit().window(), surroundings_.panes, footer_line()};
  if (question_) frame.question = "Really " + question_->what + '?';
  return draw(frame, size_);
}

Line Console::tabs_line() const {
  Line line{{" troupe ", ink::strong}};
  for (size_t i = 0; i < tabs_.size(); ++i) {
    const auto title = tabs_[i].front().page().title();
    line.push_back({' ' + std::to_string(i + 1), i == tab_ ? ink::chosen : ink::accent});
    line.push_back({' ' + title + ' ', i == tab_ ? ink::chosen : ink::plain});
  }
  return line;
}

Line Console::summary_line() const {
  const auto* metrics = readings_.get<Metrics>(topic::metrics);
  const auto* list = readings_.get<api::NodeList>(topic::nodes);
  if (metrics == nullptr || list == nullptr) return {};
  const auto jobs = [&](JobState state) { return std::to_string(cli::jobs_in(*metrics, state)); };
  const auto ready = std::ranges::count_if(list->nodes, &NodeStatus::is_ready);
  return {{jobs(JobState::running), ink::good},
          {" running  ", ink::faint},
          {jobs(JobState::pending), ink::warning},
          {" pending  ", ink::faint},
          {std::to_string(ready) + '/' + std::to_string(list->nodes.size()), ink::accent},
          {" nodes ready", ink::faint}};
}

Line Console::title_line() const {
  // The scheduler answers for the metrics, so it may be all that is amiss.
  if (const auto problem = readings_.problem(topic::metrics); !problem.empty()) {
    return {{" The controller does not answer; retrying ", ink::alarm},
            {' ' + problem + ' ', ink::faint}};
  }
  Line line;
  for (const auto& each : tabs_[tab_]) {
    line.push_back({line.empty() ? " " : "› ", ink::faint});
    line.push_back({each.page().title() + ' ', &each == &visit() ? ink::heading : ink::faint});
  }
  if (!visit().filter().empty()) line.push_back({'/' + visit().filter() + ' ', ink::warning});
  if (const auto& remark = visit().sheet().remark; !remark.empty()) {
    line.push_back({"· " + remark + ' ', ink::plain});
  }
  return line;
}

Line Console::footer_line() const {
  if (is_typing_) {
    return {{"/", ink::heading},
            {visit().filter(), ink::strong},
            {" ", ink::chosen},
            {"  enter keeps it, esc drops it", ink::faint}};
  }
  if (clock_ < notice_ends_) return {notice_};
  const auto hint = [](const std::string& name, const std::string& label) {
    return Line{{name, ink::heading}, {' ' + label + "  ", ink::plain}};
  };
  const auto add = [](Line& line, const Line& more) {
    line.insert(line.end(), more.begin(), more.end());
  };
  auto always = hint("/", "filter");
  if (tabs_[tab_].size() > 1) add(always, hint("esc", "back"));
  add(always, hint("?", "keys"));
  add(always, hint("q", "quit"));
  Line line;
  for (const auto& binding : surroundings_.bindings) {
    const auto own = hint(name_of_key(binding.key), binding.label);
    const bool fits = columns_of(line) + columns_of(own) + columns_of(always) <= size_.width;
    if (!binding.label.empty() && fits) add(line, own);
  }
  add(line, always);
  return line;
}

}  // namespace troupe::console
