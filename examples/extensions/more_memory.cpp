// Runs a job that ran out of memory again, with more. It keeps its id.
//
//   [extensions.more-memory]
//   library = "/usr/local/lib/troupe/more_memory.so"
//   settings = { factor = 2, limit = "64G" }

#include <algorithm>
#include <troupe/extension.hpp>

using namespace troupe::ext;

class MoreMemory : public Extension {
 public:
  explicit MoreMemory(Host& its_host) : Extension{its_host} {
    if (!(factor_ > 1)) throw Refusal{"the setting 'factor' must be above 1"};
  }

  void on_job_event(const JobEvent& event) override {
    if (event.kind != "ended" || event.outcome->state != JobState::out_of_memory) return;
    // An event can come twice, so all is decided by how the job stands now.
    auto job = host.job(event.job);
    if (job.attempts.empty()) return;
    const auto& last = job.attempts.back();
    const bool is_half_done = job.state == JobState::pending && job.terms.hold &&
                              last.outcome->state == JobState::out_of_memory;
    if (job.state != JobState::out_of_memory && !is_half_done) return;
    const auto wanted = static_cast<double>(last.memory) * factor_;
    job.terms.memory = static_cast<int64_t>(std::min(wanted, static_cast<double>(limit_)));
    if (job.terms.memory <= last.memory) return;

    host.requeue(job.id, /*hold=*/true);
    job.terms.hold = false;
    try {
      host.update(job.id, job.terms);
      host.log("job " + job.id + " runs again with " + std::to_string(job.terms.memory >> 20) +
               "M");
    } catch (const Refusal&) {
      host.cancel(job.id);  // No node has that much, or a limit forbids it.
      throw;
    }
  }

 private:
  double factor_ = host.settings().number("factor", 2);
  int64_t limit_ = host.settings().size("limit");
};

TROUPE_EXTENSION(MoreMemory)
