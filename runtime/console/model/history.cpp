#include "runtime/console/model/history.hpp"

#include "runtime/cli/inside/measures_text.hpp"

namespace troupe::console {
namespace {

void append_value(std::vector<double>& series, double value) {
  constexpr size_t most_kept = 600;
  if (series.size() == most_kept) series.erase(series.begin());
  series.push_back(value);
}

double in_seconds(Duration duration) { return std::chrono::duration<double>{duration}.count(); }

/// Sums begin anew when the controller restarts, and a clock may be stepped back.
double ratio_of_gains(double gained, double over) {
  return gained > 0 && over > 0 ? gained / over : 0;
}

double gain(uint64_t from, uint64_t to) {
  return static_cast<double>(to) - static_cast<double>(from);
}

}  // namespace

void History::add(const Metrics& metrics) {
  const auto& last = last_ ? *last_ : metrics;
  append_value(ended_per_second,
               ratio_of_gains(gain(cli::jobs_ended(last), cli::jobs_ended(metrics)),
                              in_seconds(metrics.at - last.at)));
  append_value(pending, static_cast<double>(cli::jobs_in(metrics, JobState::pending)));
  append_value(
      start_seconds,
      ratio_of_gains(in_seconds(metrics.start_latency.seconds - last.start_latency.seconds),
                     gain(last.start_latency.count, metrics.start_latency.count)));
  last_ = metrics;
}

}  // namespace troupe::console
