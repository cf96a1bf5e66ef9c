#include "runtime/shepherd/step/foreman_seat.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "runtime/shepherd/system/beneath.hpp"
#include "runtime/shepherd/system/execution.hpp"

namespace troupe::shepherd {

ForemanSeat ForemanSeat::take(const Site& site, const Assignment& assignment, int line) {
  const auto& launch = *assignment.launch;
  assignment.confine();
  ForemanSeat seat{.site = site,
                   .assignment = assignment,
                   .path = site.spool.group_folder(launch.step),
                   .line = line};
  seat.folder.reset(::open(seat.path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!seat.folder) throw_errno("cannot open " + seat.path);
  become_in_private(launch.owner, assignment.groups);
  if (::access(seat.path.c_str(), X_OK) != 0) {
    // The owner may not enter the daemon's home, so the way is through an inherited descriptor.
    seat.folder.reset(::fcntl(seat.folder.get(), F_DUPFD, inherited_descriptor));
    if (!seat.folder) throw_errno("cannot pass on the job's folder");
    seat.path = path_through(seat.folder);
  }
  ::prctl(PR_SET_NAME, "troupe-foreman");
  return seat;
}

}  // namespace troupe::shepherd
