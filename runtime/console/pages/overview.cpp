#include <algorithm>
#include <cmath>

#include "protocol/records/text.hpp"
#include "runtime/cli/inside/measures_text.hpp"
#include "runtime/console/drawing/charts.hpp"
#include "runtime/console/pages/facts.hpp"
#include "runtime/console/pages/pages.hpp"

namespace troupe::console {
namespace {

struct Chart {
  const char* name;
  std::vector<double> History::*series;
  Style style;
  std::string (*text_of)(double value);
};

constexpr auto charts = std::to_array<Chart>({
    {"Throughput", &History::ended_per_second, ink::good,
     [](double value) { return counted(std::lround(value), "job") + " a second"; }},
    {"Queue depth", &History::pending, ink::warning,
     [](double value) { return counted(std::lround(value), "job"); }},
    {"Start latency", &History::start_seconds, ink::special,
     [](double value) {
       return value > 0 ? cli::fine_text(Duration{std::lround(value * 1e6)}) : std::string{"-"};
     }},
});

class OverviewPage : public Page {
 public:
  std::string title() const override { return "Overview"; }

  Sheet sheet(const Scene& scene) override {
    const auto* metrics = scene.readings.get<Metrics>(topic::metrics);
    if (metrics == nullptr) return text_sheet({});
    const Size size{std::max<size_t>(scene.size.width, 3) - 2,
                    std::clamp<size_t>(body_height(scene.size) / 8, 1, 6)};
    std::vector<Line> lines;
    for (const auto& chart : charts) {
      std::span values{scene.history.*chart.series};
      values = values.last(std::min(values.size(), size.width));
      lines.push_back({{fitted(chart.name, 15), ink::heading},
                       {chart.text_of(values.back()), ink::strong},
                       {"   peak " + chart.text_of(std::ranges::max(values)), ink::faint}});
      std::ranges::move(sparkline(values, size, chart.style), std::back_inserter(lines));
      lines.emplace_back();
    }
    std::ranges::move(facts_in(cli::metrics_page(*metrics)), std::back_inserter(lines));
    auto sheet = text_sheet(std::move(lines));
    sheet.remark = "about a second a column";
    return sheet;
  }

  Surroundings surroundings(const Scene&, const Focus&) override { return {}; }
};

}  // namespace

PagePointer overview_page() { return std::make_unique<OverviewPage>(); }

}  // namespace troupe::console
