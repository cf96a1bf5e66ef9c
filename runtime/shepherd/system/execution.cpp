#include "runtime/shepherd/system/execution.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <csignal>

namespace troupe::shepherd {

void unblock_signals() {
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

void limit_open_files(uint64_t soft_limit) {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::min(soft_limit, limit.rlim_max);
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace troupe::shepherd
