#include "runtime/replay/report/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "protocol/records/text.hpp"

namespace troupe::replay {
namespace {

/// From 0 to 1.
double fraction_along(const Axis& axis, double value) {
  if (axis.most <= axis.least) return 0;
  value = std::clamp(value, axis.least, axis.most);
  return axis.is_logarithmic ? std::log(value / axis.least) / std::log(axis.most / axis.least)
                             : (value - axis.least) / (axis.most - axis.least);
}

struct Canvas {
  static constexpr double left = 72;
  static constexpr double top = 10;

  const Chart& chart;
  double width = chart.is_wide ? 1120 : 540;
  double height = chart.is_wide ? 280 : 310;
  double right = width - 24;
  double bottom = height - 46;

  double x_of(double value) const { return left + fraction_along(chart.x, value) * (right - left); }
  double y_of(double value) const {
    return bottom - fraction_along(chart.y, value) * (bottom - top);
  }

  std::string axes() const {
    std::string svg;
    for (const auto& tick : chart.x.ticks) {
      svg += fmt::format(R"(<path class="grid" d="M{0:.1f} {1}V{2}"/>)"
                         R"(<text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)",
                         x_of(tick.at), top, bottom, bottom + 18, escaped(tick.label));
    }
    for (const auto& tick : chart.y.ticks) {
      svg += fmt::format(R"(<path class="grid" d="M{1} {0:.1f}H{2}"/>)"
                         R"(<text x="{3}" y="{0:.1f}" dy="4" text-anchor="end">{4}</text>)",
                         y_of(tick.at), left, right, left - 7, escaped(tick.label));
    }
    svg += fmt::format(R"(<path class="axis" d="M{} {}V{}H{}"/>)", left, top, bottom, right);
    svg += fmt::format(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", (left + right) / 2,
                       height - 6, escaped(chart.x.title));
    svg += fmt::format(
        R"svg(<text transform="translate(12 {}) rotate(-90)" text-anchor="middle">{}</text>)svg",
        (top + bottom) / 2, escaped(chart.y.title));
    return svg + '\n';
  }

  std::string line(size_t index) const {
    std::string points;
    std::string marks;
    for (const auto& [x, y, tip] : chart.series[index]) {
      points += fmt::format("{:.1f},{:.1f} ", x_of(x), y_of(y));
      if (tip.empty()) continue;
      marks += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4"><title>{}</title></circle>)",
                           x_of(x), y_of(y), escaped(tip));
    }
    return fmt::format("<g class=\"s{}\"><polyline points=\"{}\"/>{}</g>\n", index, points, marks);
  }
};

}  // namespace

std::string html_of(const Chart& chart) {
  const Canvas canvas{chart};
  auto html = fmt::format(
      "<figure{0}><figcaption><h2>{1}</h2><p>{2}</p></figcaption>\n"
      "<div class=\"scroll\"><svg viewBox=\"0 0 {3} {4}\" role=\"img\" aria-label=\"{1}\">\n",
      chart.is_wide ? " class=\"wide\"" : "", escaped(chart.title), escaped(chart.caption),
      canvas.width, canvas.height);
  html += canvas.axes();
  for (size_t index = 0; index < chart.series.size(); ++index) html += canvas.line(index);
  return html + "</svg></div></figure>\n";
}

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : printable(text)) {
    const bool is_special = std::string_view{"&<>\"'"}.find(c) != std::string_view::npos;
    html += is_special ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return html;
}

}  // namespace troupe::replay
