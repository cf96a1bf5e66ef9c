#include "runtime/shepherd/step/contact_lease.hpp"

#include <algorithm>

#include "protocol/records/limits.hpp"

namespace troupe::shepherd {

ContactLease::ContactLease(ContactFile& contact, const Policies& policies)
    : contact_{contact}, length_{policies.stop_after_disconnect} {}

Deadline ContactLease::runs_out_at() const {
  if (!length_) return never;
  const auto latest = contact_.known();
  return latest ? *latest + std::min(*length_, limits::longest_duration) : Deadline{};
}

std::optional<StopRequest> ContactLease::lapse(Deadline now) {
  if (!length_ || now < runs_out_at()) return std::nullopt;
  contact_.refresh();
  if (now < runs_out_at()) return std::nullopt;
  return StopRequest{JobState::lost, "its node had no contact with the controller for " +
                                         to_text(*length_) + " (--stop-after-disconnect)"};
}

}  // namespace troupe::shepherd
