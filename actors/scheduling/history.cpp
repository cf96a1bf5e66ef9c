#include "actors/scheduling/history.hpp"

#include <cmath>
#include <numbers>

namespace troupe {
namespace {

double left_after(Duration span, Duration half_life) {
  return std::exp2(-in_seconds(std::max(span, Duration{})) / in_seconds(half_life));
}

}  // namespace

Consumption as_of(Instant now, Consumption consumption, Duration half_life) {
  consumption.decayed_cpu_seconds *= left_after(now - consumption.at, half_life);
  consumption.at = std::max(consumption.at, now);
  return consumption;
}

void charge(UserHistory& history, const HookedAttempt& ended, Duration half_life) {
  if (!ended.started_at || !ended.ended_at) return;
  const auto run_time = std::max(*ended.ended_at - *ended.started_at, Duration{});
  Resources booked;
  for (const auto& share : ended.shares) booked += share.resources;
  const double cpus = static_cast<double>(booked.millicpus) / millis_per_cpu;

  auto& total = history.by_account[ended.account];
  total = as_of(*ended.ended_at, total, half_life);
  ++total.attempts;
  total.cpu_seconds += cpus * in_seconds(run_time);
  total.gpu_seconds += static_cast<double>(booked.count_of(gpu)) * in_seconds(run_time);
  // Its early seconds have faded already.
  total.decayed_cpu_seconds += cpus * in_seconds(half_life) / std::numbers::ln2 *
                               (1 - left_after(run_time, half_life)) *
                               left_after(total.at - *ended.ended_at, half_life);

  auto& last = history.last_run_times;
  if (last.size() == 2) last.erase(last.begin());
  last.push_back(run_time);
}

std::optional<Duration> predicted_run_time(const UserHistory& history,
                                           std::optional<Duration> time_limit) {
  const auto& last = history.last_run_times;
  if (last.size() < 2) return time_limit;
  const auto mean = std::max((last[0] + last[1]) / 2, Duration{1});
  return std::min(mean, time_limit.value_or(mean));
}

}  // namespace troupe
