#include "runtime/replay/report/axes.hpp"

#include <algorithm>
#include <cmath>

#include "actors/scheduling/history.hpp"
#include "runtime/replay/report/summary.hpp"

namespace troupe::replay {
namespace {

constexpr double minute_s = 60;
constexpr double hour_s = 60 * minute_s;
constexpr double day_s = 24 * hour_s;

/// Takes the rungs that cover the range, and two at least.
Axis ladder_axis(std::string title, std::vector<Axis::Tick> rungs, double least, double most) {
  while (rungs.size() > 2 && rungs[rungs.size() - 2].at >= most) rungs.pop_back();
  while (rungs.size() > 2 && rungs[1].at <= least) rungs.erase(rungs.begin());
  return {std::move(title), rungs.front().at, rungs.back().at, true, rungs};
}

std::vector<Axis::Tick> decades() {
  return {{1, "1"},      {1e1, "10"}, {1e2, "100"}, {1e3, "1k"},   {1e4, "10k"},
          {1e5, "100k"}, {1e6, "1M"}, {1e7, "10M"}, {1e8, "100M"}, {1e9, "1G"}};
}

}  // namespace

Axis duration_axis(std::string title, double least, double most) {
  std::vector<Axis::Tick> rungs;
  for (const double at : {0.001, 0.01, 0.1, 1.0, 10.0, minute_s, 10 * minute_s, hour_s, 6 * hour_s,
                          day_s, 7 * day_s, 30 * day_s, 365 * day_s, 36'500 * day_s}) {
    rungs.push_back({at, seconds_text(at)});
  }
  return ladder_axis(std::move(title), std::move(rungs), least, most);
}

Axis decade_axis(std::string title, double most) {
  return ladder_axis(std::move(title), decades(), 1, most);
}

Axis count_axis(std::string title, double most) {
  if (most > 100) {
    auto rungs = decades();
    rungs.insert(rungs.begin(), {0.1, "≤ 0.1"});
    return ladder_axis(std::move(title), std::move(rungs), 0, most);
  }
  int step = 20;
  for (const int finer : {10, 5, 2, 1}) step = most <= 5 * finer ? finer : step;
  Axis axis{.title = std::move(title), .most = step * std::max(std::ceil(most / step), 1.0)};
  for (int at = 0; at <= axis.most; at += step) {
    axis.ticks.push_back({static_cast<double>(at), std::to_string(at)});
  }
  return axis;
}

Axis percent_axis(std::string title) {
  return {.title = std::move(title),
          .ticks = {{0, "0%"}, {0.25, "25%"}, {0.5, "50%"}, {0.75, "75%"}, {1, "100%"}}};
}

Axis time_axis(Instant first, Instant last) {
  constexpr double most_ticks = 12;
  const auto span = in_seconds(last - first);
  double step = 36'500 * day_s;
  for (const double finer :
       {3650 * day_s, 365 * day_s, 90 * day_s, 30 * day_s, 7 * day_s, 2 * day_s, day_s, 6 * hour_s,
        2 * hour_s, hour_s, 15 * minute_s, 5 * minute_s, minute_s, 15.0, 5.0, 1.0, 0.1, 0.01}) {
    step = span <= most_ticks * finer ? finer : step;
  }
  auto since = to_text(first).substr(0, std::string_view{"1970-01-01T00:00"}.size());
  std::ranges::replace(since, 'T', ' ');
  Axis axis{.title = "time since " + since + " UTC", .most = span};
  for (int tick = 0; tick * step <= span; ++tick) {
    axis.ticks.push_back({tick * step, tick == 0 ? "0" : seconds_text(tick * step)});
  }
  return axis;
}

}  // namespace troupe::replay
