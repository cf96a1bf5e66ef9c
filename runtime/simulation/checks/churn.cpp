#include "runtime/simulation/checks/churn.hpp"

#include "protocol/records/text.hpp"
#include "runtime/simulation/checks/changes.hpp"

namespace troupe::simulation {

void Churn::on_write(const Job* before, const JobWrite& write) {
  // Faults, and jobs that come ahead of the claimant, can make a few preemptions vain.
  constexpr unsigned most_in_vain = 10;
  const auto& job = write.job;
  if (placed_attempt(before, job) != nullptr) {
    preemptions_.erase(to_text(job.ref()));
    preemptions_.erase(std::to_string(job.payload_id()));
  }
  for (const auto& entry : write.events) {
    const auto* stop = std::get_if<event::StopRequested>(&entry.what);
    if (stop == nullptr || !stop->request.is_preemption) continue;
    const auto& detail = stop->request.detail;
    const auto times = ++preemptions_[detail.substr(detail.rfind(' ') + 1)][job.id];
    if (times <= most_in_vain) continue;
    scene_.violate(Promise::it_heals, "job " + to_text(job.ref()) + " has been " + detail + ' ' +
                                          counted(times, "time") + ", and that has yet to start");
  }
}

}  // namespace troupe::simulation
