#include "runtime/console/pages/pages.hpp"

namespace troupe::console {
namespace {

constexpr auto common_keys = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"1-5, tab", "actors, jobs, nodes, evaluations, overview"},
    {"↑ ↓, k j", "move; also pgup, pgdn, and g or home, G or end"},
    {"enter", "go in"},
    {"esc", "drop the filter, or go back"},
    {"/", "filter"},
    {"s, S", "sort by the next column, or the one before"},
    {"?", "these keys"},
    {"q, ctrl-c", "quit"},
});

Line key_line(std::string_view name, std::string_view meaning) {
  return {{"  " + fitted(name, 12), ink::accent}, {std::string{meaning}, ink::plain}};
}

class HelpPage : public Page {
 public:
  explicit HelpPage(const std::vector<Binding>& bindings) {
    for (const auto& binding : bindings) {
      if (binding.label.empty()) continue;
      if (lines_.empty()) lines_.push_back({{"Here", ink::strong}});
      const bool asks = std::holds_alternative<Deed>(binding.effect);
      lines_.push_back(
          key_line(name_of_key(binding.key), binding.label + (asks ? " (asks first)" : "")));
    }
    if (!lines_.empty()) lines_.emplace_back();
    lines_.push_back({{"Everywhere", ink::strong}});
    for (const auto& [name, meaning] : common_keys) lines_.push_back(key_line(name, meaning));
  }

  std::string title() const override { return "Keys"; }
  Sheet sheet(const Scene&) override { return text_sheet(lines_); }
  Surroundings surroundings(const Scene&, const Focus&) override { return {}; }

 private:
  std::vector<Line> lines_;
};

}  // namespace

PagePointer help_page(const std::vector<Binding>& bindings) {
  return std::make_unique<HelpPage>(bindings);
}

}  // namespace troupe::console
