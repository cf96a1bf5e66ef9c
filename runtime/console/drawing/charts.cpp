#include "runtime/console/drawing/charts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace troupe::console {
namespace {

size_t steps_of(double share, size_t steps) {
  return static_cast<size_t>(std::ceil(std::clamp(share, 0.0, 1.0) * static_cast<double>(steps)));
}

}  // namespace

std::string_view level_sign(double share) {
  constexpr std::array<std::string_view, 9> signs{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  return signs.at(steps_of(share, signs.size() - 1));
}

Line gauge(double share, size_t width, Style style) {
  const auto filled = steps_of(share, width);
  return {{repeated("■", filled), style}, {repeated("·", width - filled), ink::faint}};
}

std::vector<Line> sparkline(std::span<const double> values, Size size, Style style) {
  values = values.last(std::min(values.size(), size.width));
  const double peak = values.empty() ? 0 : *std::ranges::max_element(values);
  std::vector<Line> lines;
  for (auto level = size.height; level-- > 0;) {
    auto& line = lines.emplace_back();
    line.push_back({repeated(level == 0 ? "·" : " ", size.width - values.size()), ink::faint});
    for (const double value : values) {
      const double height = value > 0 ? value / peak * static_cast<double>(size.height) : 0;
      line.push_back(
          level == 0 && value <= 0
              ? Span{"_", ink::faint}
              : Span{std::string{level_sign(height - static_cast<double>(level))}, style});
    }
  }
  return lines;
}

}  // namespace troupe::console
