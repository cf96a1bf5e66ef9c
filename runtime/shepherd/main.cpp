// troupe-shepherd starts as a node's launcher, and forks one shepherd for each step. It also starts
// as the warden of each hook and power program.

#include <malloc.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdio>
#include <exception>

#include "runtime/shepherd/channel.hpp"
#include "runtime/shepherd/group/foreman.hpp"
#include "runtime/shepherd/hooks/warden.hpp"
#include "runtime/shepherd/launcher/launcher.hpp"
#include "runtime/shepherd/tasks/runner.hpp"

namespace {

void prepare_process() {
  // Signals are read from descriptors. A handler or an ignored signal would need undoing in each
  // job.
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);
  ::prctl(PR_SET_NAME, "troupe-launcher");
  ::umask(077);
  // Every shepherd inherits the heap, so a large script or chunk of output must not grow it.
  ::mallopt(M_MMAP_THRESHOLD, 64 << 10);
  if (::chdir("/") != 0) troupe::throw_errno("cannot enter /");
}

}  // namespace

int main(int argc, char** argv) {
  using namespace troupe::shepherd;
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode != warden_flag && (mode != launcher_flag || argc != 7)) {
    std::fputs("troupe-shepherd is started by trouped; to start that, run `troupe up`\n", stderr);
    return 2;
  }
  try {
    prepare_process();
    if (mode == warden_flag) {
      run_warden({argv + 2, argv + argc}, channel_descriptor);
      return 0;
    }
    Site site{.home = argv[2],
              .node_name = argv[4],
              .open_files = std::stoull(argv[5]),
              .spool = Spool{argv[3]},
              .cpus = CpuPool{CpuPool::usable(), std::stoll(argv[6]), argv[4]},
              .runner = run_runner,
              .foreman = run_foreman};
    run_launcher(site, channel_descriptor);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
