#include "runtime/shepherd/step/shepherd_process.hpp"

#include <sys/prctl.h>

#include "runtime/shepherd/step/handover.hpp"
#include "runtime/shepherd/step/keeper.hpp"
#include "runtime/shepherd/step/shepherd.hpp"

namespace troupe::shepherd {
namespace {

/// The next launcher could not find and wake one that is stopped while it has no step.
void wake_when_orphaned() { ::prctl(PR_SET_PDEATHSIG, SIGCONT); }

void sign(Claim& claim, const StepFile& file) {
  file.keep();
  claim.session = ::getpid();
  file.write(claim);
}

}  // namespace

void run_shepherd(Site& site, Assignment assignment, StepFile file, const Fd& line) {
  wake_when_orphaned();
  sign(assignment.claim, file);
  leave_launcher(site, file, line);
  Belongings belongings{ScriptFile{site.spool}};
  for (bool is_free = keep_step(site, belongings, std::move(assignment), std::move(file));
       is_free;) {
    wake_when_orphaned();  // The kernel forgets it if the step has removed files as their owner.
    auto next = await_handover(line, belongings.signals);
    if (!next) break;
    sign(next->assignment.claim, next->file);
    next->spool_lock.reset();
    is_free = keep_step(site, belongings, std::move(next->assignment), std::move(next->file));
  }

  site.cgroups.unlock();
  if (::getppid() != site.launcher) site.cgroups.remove_abandoned();
}

}  // namespace troupe::shepherd
