#include "runtime/replay/report/plots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "actors/scheduling/history.hpp"
#include "protocol/records/resources.hpp"
#include "runtime/replay/report/axes.hpp"
#include "runtime/replay/report/summary.hpp"

namespace troupe::replay {
namespace {

using Schedules = std::vector<Schedule>;

constexpr int curve_points = 200;
constexpr size_t time_bins = 96;

/// Waits of under a second matter only where none is long.
double shortest_wait_shown(double longest) { return longest > 600 ? 1 : 0.001; }

/// For each value of the measure, the fraction of jobs that have no more.
Chart distribution(const Schedules& schedules, double (*measure)(const Run&),
                   const std::function<Axis(double)>& axis_up_to) {
  std::vector<std::vector<double>> measures;
  double most = 0;
  for (const auto& schedule : schedules) {
    const auto& sorted = measures.emplace_back(sorted_measures(schedule, measure));
    if (!sorted.empty()) most = std::max(most, sorted.back());
  }
  Chart chart{.x = axis_up_to(most), .y = percent_axis("share of jobs")};
  for (const auto& sorted : measures) {
    auto& points = chart.series.emplace_back();
    for (int i = 0; i <= curve_points && !sorted.empty(); ++i) {
      const auto x = chart.x.least * std::pow(chart.x.most / chart.x.least, 1.0 * i / curve_points);
      const auto within = std::ranges::upper_bound(sorted, x) - sorted.begin();
      points.push_back({x, static_cast<double>(within) / static_cast<double>(sorted.size())});
    }
  }
  return chart;
}

/// Jobs whose measure is at most `most`, and over that of the class before.
struct JobClass {
  double most = 0;
  std::string label;
};

double width_in_cpus(const Run& run) {
  return static_cast<double>(run.asked_millicpus) / millis_per_cpu;
}

double length_in_seconds(const Run& run) { return in_seconds(run.length()); }

std::vector<JobClass> width_classes(const Schedules& schedules) {
  constexpr double most_classes = 8;
  double widest = 1;
  for (const auto& schedule : schedules) {
    for (const auto& run : schedule.runs) widest = std::max(widest, width_in_cpus(run));
  }
  const auto doublings = std::max(std::ceil(std::log2(widest) / (most_classes - 1)), 1.0);
  std::vector<JobClass> classes{{1, "≤ 1"}};
  while (classes.back().most < widest) {
    const auto most = std::min(classes.back().most * std::exp2(doublings), std::ceil(widest));
    classes.push_back({most, "≤ " + grouped_digits(std::llround(most))});
  }
  return classes;
}

std::vector<JobClass> length_classes() {
  std::vector<JobClass> classes;
  for (const double most : {1, 10, 60, 600, 3600, 4 * 3600, 24 * 3600}) {
    classes.push_back({most, "≤ " + seconds_text(most)});
  }
  classes.push_back({HUGE_VAL, "longer"});
  return classes;
}

Chart wait_by_class(const Schedules& schedules, double (*measure)(const Run&),
                    const std::vector<JobClass>& classes) {
  struct Total {
    uint64_t jobs = 0;
    double wait = 0;
  };
  std::vector totals(classes.size(), std::vector<Total>(schedules.size()));
  for (size_t s = 0; s < schedules.size(); ++s) {
    for (const auto& run : schedules[s].runs) {
      if (run.ending != Run::Ending::finished) continue;
      const auto found = std::ranges::lower_bound(classes, measure(run), {}, &JobClass::most);
      auto& total = totals.at(found - classes.begin())[s];
      ++total.jobs;
      total.wait += wait_in_seconds(run);
    }
  }
  Chart chart;
  chart.series.resize(schedules.size());
  double least = HUGE_VAL;
  double most = 0;
  for (size_t c = 0; c < classes.size(); ++c) {
    if (std::ranges::none_of(totals[c], [](const Total& total) { return total.jobs > 0; }))
      continue;
    const auto x = static_cast<double>(chart.x.ticks.size()) + 0.5;
    chart.x.ticks.push_back({x, classes[c].label});
    chart.x.most = x + 0.5;
    for (size_t s = 0; s < schedules.size(); ++s) {
      const auto [jobs, wait] = totals[c][s];
      if (jobs == 0) continue;
      const auto mean = wait / static_cast<double>(jobs);
      least = std::min(least, mean);
      most = std::max(most, mean);
      chart.series[s].push_back({x, mean,
                                 fmt::format("{}: {}, the mean of {}", schedules[s].policy,
                                             seconds_text(mean), grouped_digits(jobs))});
    }
  }
  chart.y = duration_axis("mean wait", std::max(least, shortest_wait_shown(most)), most);
  if (least < chart.y.least) chart.y.ticks.front().label.insert(0, "≤ ");
  return chart;
}

/// The mean, in equal periods, of a sum of things that each last for a while.
class Timeline {
 public:
  Timeline(Instant first, Instant last)
      : first_{first}, period_{in_seconds(last - first) / time_bins} {}

  void add(Instant from, Instant to, double amount) {
    const auto begin = in_seconds(from - first_) / period_;
    const auto end = in_seconds(to - first_) / period_;
    for (auto bin = static_cast<size_t>(begin); bin < time_bins; ++bin) {
      const auto edge = static_cast<double>(bin);
      if (edge >= end) break;
      means_[bin] += amount * (std::min(end, edge + 1) - std::max(begin, edge));
    }
  }

  double peak() const { return std::ranges::max(means_); }

  std::vector<Point> points() const {
    std::vector<Point> points;
    points.reserve(time_bins);
    for (size_t bin = 0; bin < time_bins; ++bin) {
      points.push_back({(static_cast<double>(bin) + 0.5) * period_, means_[bin]});
    }
    return points;
  }

 private:
  Instant first_;
  double period_;
  std::array<double, time_bins> means_{};
};

void add_timelines(const Schedules& schedules, Instant first, Instant last,
                   std::vector<Chart>& charts) {
  const auto period = to_text((last - first) / static_cast<int>(time_bins));
  Chart use{"Utilisation", "Booked CPUs, averaged over periods of " + period + '.',
            time_axis(first, last), percent_axis("of all CPUs"), true};
  Chart queue{"Queue length", "Jobs that wait, averaged over the same periods.", use.x, {}, true};
  double longest = 0;
  for (const auto& schedule : schedules) {
    const auto capacity = static_cast<double>(std::max<int64_t>(schedule.millicpus, 1));
    Timeline booked{first, last};
    Timeline waiting{first, last};
    for (const auto& run : schedule.runs) {
      booked.add(run.start, run.end, static_cast<double>(run.booked_millicpus) / capacity);
      waiting.add(run.queued, run.start, 1);
    }
    use.series.push_back(booked.points());
    queue.series.push_back(waiting.points());
    longest = std::max(longest, waiting.peak());
  }
  queue.y = count_axis("jobs", longest);
  charts.push_back(std::move(use));
  charts.push_back(std::move(queue));
}

}  // namespace

std::vector<Chart> plots_of(const Schedules& schedules) {
  auto first = Instant::max();
  auto last = Instant::min();
  for (const auto& schedule : schedules) {
    for (const auto& run : schedule.runs) {
      first = std::min(first, run.submitted);
      last = std::max(last, run.end);
    }
  }
  std::vector<Chart> charts;
  if (last <= first) return charts;
  const auto add = [&](const char* title, const char* caption, const char* x_title, Chart chart) {
    chart.title = title;
    chart.caption = caption;
    chart.x.title = x_title;
    charts.push_back(std::move(chart));
  };
  add("Waits", "How many jobs waited no longer than this. Higher is better.", "wait",
      distribution(schedules, wait_in_seconds,
                   [](double most) { return duration_axis("", shortest_wait_shown(most), most); }));
  add("Slowdown", "How many jobs were slowed down no more than this. Higher is better.",
      "bounded slowdown",
      distribution(schedules, bounded_slowdown, [](double most) { return decade_axis("", most); }));
  add("Wait by width", "Whether wide jobs pay for what narrow ones gain. Lower is better.",
      "CPUs asked for", wait_by_class(schedules, width_in_cpus, width_classes(schedules)));
  add("Wait by length", "Whether long jobs pay for what short ones gain. Lower is better.",
      "run time", wait_by_class(schedules, length_in_seconds, length_classes()));
  add_timelines(schedules, first, last, charts);
  return charts;
}

}  // namespace troupe::replay
