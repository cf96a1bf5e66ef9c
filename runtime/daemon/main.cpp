#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "config/cluster_file.hpp"
#include "protocol/records/version.hpp"
#include "runtime/daemon/process/home_lock.hpp"
#include "runtime/daemon/process/logging.hpp"
#include "runtime/daemon/process/notify.hpp"
#include "runtime/daemon/tree/daemon.hpp"
#include "runtime/gateway/socket/server.hpp"
#include "runtime/host/machine.hpp"

namespace troupe {
namespace {

/// Made before any thread, so that all inherit the mask and only `wait` sees these signals.
class StopSignals {
 public:
  StopSignals() {
    ::sigemptyset(&signals_);
    ::sigaddset(&signals_, SIGINT);
    ::sigaddset(&signals_, SIGTERM);
    ::sigprocmask(SIG_BLOCK, &signals_, nullptr);
    for (const int ignored : {SIGPIPE, SIGHUP, SIGXFSZ}) std::signal(ignored, SIG_IGN);
    std::signal(SIGCHLD, SIG_DFL);
  }

  bool arrive_within(std::chrono::nanoseconds part_of_a_second) const {
    const timespec timeout{0, part_of_a_second.count()};
    return ::sigtimedwait(&signals_, nullptr, &timeout) > 0;
  }

  void wait() const {
    while (::sigwaitinfo(&signals_, nullptr) < 0) continue;
  }

 private:
  sigset_t signals_{};
};

/// Each client and each running job costs a descriptor. Gives the limit as it was.
uint64_t allow_many_descriptors() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) throw_errno("cannot read the limit on open files");
  const auto before = std::exchange(limit.rlim_cur, limit.rlim_max);
  ::setrlimit(RLIMIT_NOFILE, &limit);
  return before;
}

ClusterConfig config_from(const Flags& flags) {
  if (!flags.config_file) return {};
  return config::read_cluster_file(*flags.config_file,
                                   read_file(*flags.config_file, limits::frame_bytes));
}

std::optional<NodeFacts> node_from(const Flags& flags) {
  if (flags.no_node) return std::nullopt;
  auto node = measure_machine();
  auto& capacity = node.capacity;
  if (flags.name) node.name = *flags.name;
  if (flags.cpus) capacity.millicpus = *flags.cpus * millis_per_cpu;
  if (flags.memory_bytes) capacity.memory_bytes = *flags.memory_bytes;
  if (flags.gpus) capacity.counted = {{std::string{gpu}, *flags.gpus}};
  node.features = flags.features;
  return node;
}

void run(int argc, char** argv, StartupNotice& notice) {
  const StopSignals stop;
  const auto home = home_to_serve();
  const auto flags = parse_flags(argc, argv, home);
  if (!flags) return;
  const Daemon::Settings settings{home, config_from(*flags), node_from(*flags),
                                  allow_many_descriptors(), [] { ::kill(::getpid(), SIGTERM); }};
  const HomeLock lock{home};
  // The folder that it was started in may be unmounted or removed.
  if (::chdir("/") != 0) throw_errno("cannot enter /");
  start_logging(*flags, home);

  Daemon daemon{settings};
  while (!daemon.is_ready()) {
    if (stop.arrive_within(std::chrono::milliseconds{2}))
      throw std::runtime_error{"stopped while starting"};
  }
  const SocketServer server{home, [&daemon](Call call) { daemon.serve(std::move(call)); }};
  try {
    remember_flags(*flags, home);
  } catch (const std::exception& error) {
    notice.warn(error.what());
  }
  spdlog::info("trouped {} serves {}", product_version(), home.path);
  notice.ready();
  stop.wait();
  spdlog::info("stopping; running jobs go on");
}

}  // namespace
}  // namespace troupe

int main(int argc, char** argv) {
  troupe::StartupNotice notice{argc, argv};
  try {
    troupe::run(argc, argv, notice);
    return 0;
  } catch (const std::exception& error) {
    notice.fail(error.what());
    return 1;
  }
}
