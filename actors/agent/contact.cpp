#include "actors/agent/contact.hpp"

namespace troupe {

void Contact::on_survey(const Survey& survey) {
  unconfirmed_.clear();
  for (const auto& report : survey.steps) {
    if (!report.outcome) unconfirmed_.insert(report.step.attempt);
  }
}

void Contact::on_order(const Order& order) {
  std::optional<Duration> lease;
  if (const auto* prepare = std::get_if<order::Prepare>(&order.what)) {
    lease = prepare->spec->spec.policies.stop_after_disconnect;
  } else if (const auto* brief = std::get_if<order::Brief>(&order.what)) {
    lease = brief->stop_after_disconnect;
  } else if (!std::holds_alternative<order::Forget>(order.what)) {
    return;
  }
  unconfirmed_.erase(order.attempt);
  leases_.erase(order.attempt);
  if (lease) leases_.emplace(order.attempt, *lease);
}

Duration Contact::heartbeat_interval(const Timeouts& timeouts) const {
  constexpr Duration shortest = std::chrono::milliseconds{50};
  auto interval = timeouts.heartbeat;
  for (const auto& [attempt, lease] : leases_) {
    interval = std::min(interval, std::max(lease / 4, shortest));
  }
  return interval;
}

}  // namespace troupe
