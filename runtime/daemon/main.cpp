#include <malloc.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <utility>

#include "protocol/records/executors.hpp"
#include "protocol/records/version.hpp"
#include "runtime/daemon/process/config_file.hpp"
#include "runtime/daemon/process/enrolment.hpp"
#include "runtime/daemon/process/home_lock.hpp"
#include "runtime/daemon/process/logging.hpp"
#include "runtime/daemon/process/node_name.hpp"
#include "runtime/daemon/process/notify.hpp"
#include "runtime/daemon/tree/daemon.hpp"
#include "runtime/daemon/upkeep/upkeep.hpp"
#include "runtime/daemon/web/web.hpp"
#include "runtime/gateway/socket/server.hpp"
#include "runtime/host/machine.hpp"
#include "runtime/posix/url_secrets.hpp"
#include "troupe/extension.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

/// How long a node that has a certificate waits for a controller that is away, and for a slow one.
constexpr Duration absence_patience = 2s;
constexpr Duration join_patience = 30s;
constexpr Duration default_certificate_lifetime = std::chrono::days{365};
constexpr Duration default_lease_time = 5s;

/// Each client and each running job costs a descriptor. Gives the limit as it was.
uint64_t allow_many_descriptors() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) throw_errno("cannot read the limit on open files");
  const auto before = std::exchange(limit.rlim_cur, limit.rlim_max);
  ::setrlimit(RLIMIT_NOFILE, &limit);
  return before;
}

std::optional<ClusterConfig> config_from(const Flags& flags, StartupNotice& notice) {
  if (!flags.config_file) return std::nullopt;
  return load_config_file(*flags.config_file, [&](const auto& warning) { notice.warn(warning); });
}

std::optional<NodeFacts> node_from(const Flags& flags) {
  if (flags.no_node) return std::nullopt;
  auto node = measure_machine(
      flags.gpus ? std::optional{config::GpuList{*flags.gpus, flags.gpu_types}} : std::nullopt);
  auto& capacity = node.capacity;
  if (flags.cpus) capacity.millicpus = *flags.cpus * millis_per_cpu;
  if (flags.memory_bytes) capacity.memory_bytes = *flags.memory_bytes;
  node.features = flags.features;
  node.attributes.emplace(extension_api_attribute, std::to_string(ext::api_version));
  return node;
}

DaemonSettings settings_from(const Flags& flags, const Home& home, StartupNotice& notice) {
  return {
      .home = home,
      .config = config_from(flags, notice),
      .node = node_from(flags),
      .jobs_open_files = allow_many_descriptors(),
      .shut_down = [] { ::kill(::getpid(), SIGTERM); },
      .listen = flags.listen ? std::optional{link::HostPort::parse(*flags.listen)} : std::nullopt,
      .certificate_lifetime = flags.certificate_lifetime.value_or(default_certificate_lifetime)};
}

/// A node goes on without its controller, for the sake of the jobs that it runs.
void await_joining(Daemon& daemon, const StopSignals& stop, StartupNotice& notice) {
  const auto start = std::chrono::steady_clock::now();
  for (; !daemon.is_ready(); stop.sleep(5ms)) {
    const auto problem = daemon.link_problem();
    if (std::chrono::steady_clock::now() - start < (problem ? absence_patience : join_patience)) {
      continue;
    }
    return notice.warn("this node has not joined yet, and keeps trying: " +
                       problem.value_or("no session after " + to_text(join_patience)));
  }
}

/// The store answers these by itself, long before a million jobs have their actors.
bool only_reads_jobs(const api::Request& request) {
  return std::holds_alternative<api::ShowJob>(request) ||
         std::holds_alternative<api::ListJobs>(request) ||
         std::holds_alternative<api::ListEvents>(request);
}

void run(int argc, char** argv, StartupNotice& notice) {
  const StopSignals stop;
  const auto home = home_to_serve();
  const auto flags = parse_flags(argc, argv, home);
  if (!flags) return;
  if (const auto warning = hide_urls_in_arguments()) notice.warn(*warning);
  auto settings = settings_from(*flags, home, notice);
  settings.keep_history = flags->keep_history;
  settings.store_url = flags->store;
  settings.lease_time = flags->lease_time.value_or(default_lease_time);
  settings.warn = [&notice](const std::string& warning) { notice.warn(warning); };
  const HomeLock lock{home};
  const auto name = settle_node_name(*flags, home, settings.node ? settings.node->name : "");
  if (settings.node) settings.node->name = name;
  // The folder that it was started in may be unmounted or removed.
  if (::chdir("/") != 0) throw_errno("cannot enter /");
  start_logging(*flags, home);
  auto http_port = open_http_port(*flags);
  if (http_port) settings.http_url = http_port->url();
  if (!flags->join.empty() && settings.node) {
    settings.dialer = enrolled_dialer(*flags, settings.node->name, home, stop, notice);
  }
  // Before any step can reach the spool.
  if (settings.node) remember_node_name(name, home);

  Daemon daemon{settings};
  std::atomic<bool> is_starting = !settings.dialer;
  const auto serve = [&](Call call) {
    if (!is_starting || (!settings.store_url && only_reads_jobs(call.request))) {
      return daemon.serve(std::move(call));
    }
    call.reply(Refusal{RefusalKind::unavailable, "the daemon is starting"});
  };
  const SocketServer server{home, serve};
  while (is_starting && !daemon.is_ready()) stop.sleep(2ms);
  // What loading has freed would stay resident.
  ::malloc_trim(0);
  is_starting = false;
  std::optional<http::Server> http_server;
  if (http_port) http_server.emplace(std::move(*http_port), http_setup(serve));
  if (settings.dialer) await_joining(daemon, stop, notice);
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
  if (const auto code = troupe::run_upkeep(argc, argv)) return *code;
  troupe::StartupNotice notice{argc, argv};
  try {
    troupe::run(argc, argv, notice);
    return 0;
  } catch (const std::exception& error) {
    notice.fail(error.what());
    return 1;
  }
}
