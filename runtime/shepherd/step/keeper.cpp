#include "runtime/shepherd/step/keeper.hpp"

#include <sys/prctl.h>

#include "protocol/records/text.hpp"
#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

using namespace std::chrono_literals;

std::vector<std::string> describe(const std::vector<Process>& processes, const JobRef& job) {
  std::vector<std::string> descriptions;
  for (const auto& process : processes) {
    if (descriptions.size() == max_stuck_named) break;
    descriptions.push_back("process " + std::to_string(process.pid) + " (" +
                           abridged(printable(process.name), 32) + ") of job " + to_text(job));
  }
  return descriptions;
}

void kill_then_pause(const std::vector<Process>& processes, Duration pause) {
  for (const auto& process : processes) send_signal(process, SIGKILL);
  poll_until({}, Clock::now() + pause);
}

}  // namespace

void leave_launcher(const Site& site, const StepFile& file, const Fd& line) {
  ::setsid();
  ::prctl(PR_SET_NAME, "troupe-shepherd");
  ::dup2(STDOUT_FILENO, STDERR_FILENO);
  const auto locks = site.cgroups.lock_descriptors();
  close_all_except({file.fd(), line.get(), site.doorbell.fd(), locks[0], locks[1]});
}

void publish(const Site& site, const StepFile& file, Status& status) {
  status.written_at = ticks_now();
  file.write(status);
  site.doorbell.ring(status.report.step);
}

std::vector<Process> kill_all(const Search& search, Duration grace) {
  const auto deadline = Clock::now() + grace;
  for (unsigned round = 0;; ++round) {
    auto processes = search();
    // A search is repeated a few times even after the deadline, in case this process was paused.
    if (processes.empty() || (round > 8 && Clock::now() > deadline)) return processes;
    kill_then_pause(processes, backoff(500us, round, 200ms));
  }
}

void see_off(const Site& site, const StepFile& file, Status& status, const JobRef& job,
             std::vector<Process> survivors, const Search& search) {
  if (survivors.empty()) publish(site, file, status);
  for (; !survivors.empty(); survivors = search()) {
    if (auto stuck = describe(survivors, job); stuck != status.stuck) {
      status.stuck = std::move(stuck);
      publish(site, file, status);
    }
    kill_then_pause(survivors, 500ms);
  }
}

}  // namespace troupe::shepherd
