#include "runtime/daemon/tree/daemon.hpp"

#include <unistd.h>

#include <algorithm>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scoped_actor.hpp>
#include <filesystem>
#include <thread>
#include <utility>

#include "actors/agent/agent_actor.hpp"
#include "actors/job/jobs_actor.hpp"
#include "actors/node/node_actor.hpp"
#include "actors/scheduling/scheduler_actor.hpp"
#include "runtime/daemon/tree/launcher_actor.hpp"
#include "runtime/daemon/tree/real_environment.hpp"
#include "runtime/gateway/actor/gateway.hpp"
#include "runtime/store/actor/reader_actor.hpp"
#include "runtime/store/actor/store_actor.hpp"
#include "runtime/store/engine/sqlite.hpp"

namespace troupe {
namespace {

ChildSpec controller(const Daemon::Settings& settings, std::shared_ptr<Storage> opened) {
  const auto folder = settings.home.store();
  const auto open_store = [folder, first = std::make_shared<decltype(opened)>(std::move(opened))] {
    return *first ? std::exchange(*first, nullptr) : open_sqlite_store(folder);
  };
  const auto open_reader = [folder] { return open_sqlite_reader(folder); };
  return supervisor(
      at::controller().path, {},
      {store_actor(open_store, Threading::own_thread), reader_actor(at::lookups(), open_reader),
       reader_actor(at::listings(), open_reader), nodes_actor(), scheduler_actor(), jobs_actor(),
       gateway_actor({::getpid(), ::geteuid(), settings.shut_down})});
}

ChildSpec agent(const Daemon::Settings& settings, const ClusterIdentity& cluster) {
  const auto& home = settings.home;
  const auto& node = *settings.node;
  const auto programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  // A new store counts its jobs from 1 again, so it must not find an old one's spool.
  const auto spool = home.spool() + '/' + cluster.id;
  return agent_actor(node, launcher_actor({programs / "troupe-shepherd", home.path, spool,
                                           node.name, settings.jobs_open_files}));
}

}  // namespace

struct Daemon::Parts {
  struct SystemConfig : caf::actor_system_config {
    SystemConfig() {
      // Work stealing polls, which costs an idle daemon several percent of a core.
      set("scheduler.policy", caf::atom("sharing"));
      set("scheduler.max-threads", std::clamp(std::thread::hardware_concurrency() / 2, 1U, 4U));
      set("scheduler.max-throughput", 64);
    }
  };

  RealEnvironment environment;
  Context context{environment};
  std::optional<std::string> node;
  SystemConfig config;
  caf::actor_system system{config};
  caf::actor root;

  template <class Handle, class M>
  std::optional<typename M::Answer> ask(const Address<Handle>& to, M message) {
    std::optional<typename M::Answer> answer;
    const auto actor = context.directory.find(to);
    if (!actor) return answer;
    const caf::scoped_actor self{system};
    self->request(actor, std::chrono::seconds{1}, std::move(message))
        .receive([&](typename M::Answer& given) { answer = std::move(given); }, [](caf::error&) {});
    return answer;
  }
};

Daemon::Daemon(const Settings& settings) : parts_{std::make_unique<Parts>()} {
  auto& context = parts_->context;
  std::shared_ptr<Storage> storage = open_sqlite_store(settings.home.store());
  context.config = settings.config;
  context.cluster = storage->begin_epoch();

  std::vector<ChildSpec> halves{controller(settings, std::move(storage))};
  if (settings.node) {
    parts_->node = settings.node->name;
    halves.push_back(agent(settings, context.cluster));
  }
  // Nothing stands above the root, so it never gives up, and is not listed for drills.
  const auto root = supervisor("/", {.excess = RestartPolicy::Excess::persist}, std::move(halves));
  parts_->root =
      root.start({&context, std::make_shared<Vitals>(root.path, root.kind), &parts_->system});
}

Daemon::~Daemon() {
  // The handle stays, or CAF would collect the root while it waits for its children.
  caf::anon_send_exit(parts_->root, caf::exit_reason::user_shutdown);
  parts_->system.await_all_actors_done();
}

bool Daemon::is_ready() {
  const auto jobs = parts_->ask(at::jobs(), Probe{});
  if (const auto* refusal = jobs ? std::get_if<Refusal>(&*jobs) : nullptr) {
    if (refusal->kind == RefusalKind::storage) throw std::runtime_error{refusal->message};
    return false;
  }
  const auto nodes = parts_->ask(at::scheduler(), DescribeNodes{});
  const auto* list = nodes ? std::get_if<api::NodeList>(&*nodes) : nullptr;
  if (!jobs || list == nullptr) return false;
  if (!parts_->node) return true;

  const auto launcher = parts_->context.directory.vitals(at::launcher(*parts_->node).path);
  if (launcher && launcher->restarts > 3) throw std::runtime_error{launcher->last_failure().cause};
  return std::ranges::any_of(list->nodes, [&](const NodeStatus& node) {
    return node.record.facts.name == parts_->node && !node.config_hash.empty();
  });
}

void Daemon::serve(Call call) {
  if (const auto gateway = parts_->context.directory.find(at::gateway())) {
    caf::anon_send(gateway, std::move(call));
  }
}

}  // namespace troupe
