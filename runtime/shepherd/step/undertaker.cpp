#include "runtime/shepherd/step/undertaker.hpp"

#include <algorithm>
#include <set>

#include "runtime/shepherd/step/environment.hpp"
#include "runtime/shepherd/step/keeper.hpp"
#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

/// Finds the processes of a step that have no common ancestor any more.
class OrphanSearch {
 public:
  OrphanSearch(const Site& site, const StepId& step, const Claim& claim, Ticks pid_held_until)
      : cgroup_{claim.cgroup},
        mark_{step_mark(site.spool.incarnation(), step)},
        session_{claim.pid_namespace == site.pid_namespace ? claim.session : std::nullopt},
        pid_held_until_{pid_held_until} {}

  std::vector<Process> operator()() {
    auto processes = all_processes();
    std::erase_if(processes, [](const Process& process) { return process.is_zombie; });
    if (cgroup_) {
      for (const auto& member : cgroup_->members()) remember(member);
    }
    for (const auto& process : processes) {
      if (!is_known(process) && has_mark(process)) remember(process);
    }
    // A session's number is reused only once it is empty. One member that is surely the step's, or
    // is older than any reuse could be, therefore vouches for all.
    const bool session_is_ours = std::ranges::any_of(processes, [&](const Process& process) {
      return process.session == session_ &&
             (process.started <= pid_held_until_ || is_known(process));
    });
    if (session_is_ours) pid_held_until_ = ticks_now();
    auto found = families(std::move(processes), [&](const Process& process) {
      return is_known(process) || (session_is_ours && process.session == session_);
    });
    for (const auto& process : found) remember(process);
    return found;
  }

 private:
  void remember(const Process& process) { known_.emplace(process.pid, process.started); }
  bool is_known(const Process& process) const {
    return known_.contains({process.pid, process.started});
  }
  bool has_mark(const Process& process) const {
    return lists(read_or_empty("/proc/" + std::to_string(process.pid) + "/environ"), '\0', mark_);
  }

  std::optional<Cgroup> cgroup_;
  std::string mark_;
  std::optional<pid_t> session_;
  Ticks pid_held_until_;
  std::set<std::pair<pid_t, Ticks>> known_;
};

}  // namespace

void run_undertaker(Site& site, const StepId& step, const Death& death) {
  const auto file = StepFile::open(site.spool.step_file(step));
  if (file.exists()) file.keep();
  leave_launcher(site, file);

  const auto claim = file.claim().value_or(Claim{});
  auto status = file.status(step);
  const Search search =
      OrphanSearch{site, step, claim, std::max(death.pid_held_until, status.written_at)};
  if (claim.cgroup) claim.cgroup->kill();
  auto survivors = kill_all(search);
  ::unlink(site.spool.script_file(step).c_str());
  status.end_abandoned(death.detail);
  see_off(site, file, status, claim.job, std::move(survivors), search);
  site.cgroups.unlock();
  site.cgroups.remove_abandoned();
}

}  // namespace troupe::shepherd
