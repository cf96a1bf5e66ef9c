#include "runtime/shepherd/step/time_limit.hpp"

#include <algorithm>

#include "protocol/records/limits.hpp"

namespace troupe::shepherd {

void TimeLimit::change(std::optional<Duration> limit, Deadline now) {
  limit_ = limit;
  if (warning_time() > now) warned_ = false;
}

Deadline TimeLimit::next_deadline() const {
  return warned_ ? end_time() : std::min(warning_time(), end_time());
}

std::optional<WarningSignal> TimeLimit::take_warning(Deadline now) {
  if (warned_ || now < warning_time()) return std::nullopt;
  warned_ = true;
  return warning_;
}

std::optional<Duration> TimeLimit::reached(Deadline now) const {
  return now >= end_time() ? limit_ : std::nullopt;
}

Deadline TimeLimit::warning_time() const {
  if (!started_ || !limit_ || !warning_) return never;
  // A warning at the very start would kill the job before it had set its trap.
  return end_time() - (warning_->before < *limit_ ? warning_->before : *limit_ / 2);
}

Deadline TimeLimit::end_time() const {
  return started_ && limit_ ? *started_ + std::min(*limit_, limits::longest_duration) : never;
}

}  // namespace troupe::shepherd
