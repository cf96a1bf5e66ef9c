#include "runtime/daemon/tree/assembly.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "actors/agent/agent_actor.hpp"
#include "actors/controller.hpp"
#include "runtime/daemon/tree/checkup_actor.hpp"
#include "runtime/daemon/tree/launcher_actor.hpp"
#include "runtime/daemon/tree/stored_authority.hpp"
#include "runtime/extensions/actor/extensions.hpp"
#include "runtime/gateway/actor/gateway.hpp"
#include "runtime/host/pinned_program.hpp"
#include "runtime/link/actor/authority_actor.hpp"
#include "runtime/link/actor/links_actor.hpp"
#include "runtime/link/actor/uplink_actor.hpp"
#include "runtime/posix/whereabouts.hpp"
#include "runtime/programs/programs_actor.hpp"
#include "runtime/store/actor/reader_actor.hpp"
#include "runtime/store/actor/startup_config.hpp"
#include "runtime/store/actor/store_actor.hpp"
#include "runtime/store/engine/postgres/store.hpp"
#include "runtime/store/engine/sqlite.hpp"

namespace troupe {
namespace {

ProgramSettings program_settings(const Home& home) {
  ProgramSettings settings{programs_folder() + "/troupe-shepherd", home.path};
  pinned_program(settings.shepherd);  // Now, before an upgrade can replace it.
  return settings;
}

DaemonFacts daemon_facts(const DaemonSettings& settings) {
  const auto node = settings.node ? std::optional{settings.node->name} : std::nullopt;
  return {::getpid(), ::geteuid(), node, settings.shut_down, settings.http_url};
}

std::shared_ptr<Storage> open_storage(const DaemonSettings& settings) {
  return settings.tenure ? open_postgres_store(settings.tenure)
                         : open_sqlite_store(settings.home.store());
}

ClusterConfig first_config(const DaemonSettings& settings, Storage& storage) {
  auto kept = settings.takes_over ? config_in_force(storage) : std::nullopt;
  return kept ? std::move(*kept) : config_at_start(storage, settings.config);
}

std::vector<ChildSpec> store_and_readers(const DaemonSettings& settings,
                                         std::shared_ptr<Storage> opened) {
  const auto open_store = [settings,
                           first = std::make_shared<decltype(opened)>(std::move(opened))] {
    return *first ? std::exchange(*first, nullptr) : open_storage(settings);
  };
  const auto open_reader = [folder = settings.home.store(), tenure = settings.tenure] {
    return tenure ? open_postgres_reader(tenure) : open_sqlite_reader(folder);
  };
  return {store_actor(open_store, Threading::own_thread, settings.keep_history),
          reader_actor(at::lookups(), open_reader), reader_actor(at::listings(), open_reader)};
}

}  // namespace

ChildSpec controller_tree(const DaemonSettings& settings, Context& context) {
  const auto now = context.environment.now();
  const auto daemon = daemon_facts(settings);
  auto port = settings.port;
  if (settings.listen && !port)
    port = std::make_shared<const Fd>(link::listen_on(*settings.listen));
  auto storage = open_storage(settings);
  context.cluster = storage->begin_epoch();
  context.config.set(std::make_shared<const ClusterConfig>(first_config(settings, *storage)));
  const auto authority = port ? stored_authority(*storage, now) : nullptr;

  auto children = store_and_readers(settings, std::move(storage));
  children.push_back(
      link::authority_actor({authority, settings.certificate_lifetime, daemon.node}));
  auto programs = program_settings(settings.home);
  if (settings.tenure) programs.may_act = [tenure = settings.tenure] { return tenure->is_held(); };
  children.push_back(controller_programs(programs));
  std::ranges::move(controller_core(), std::back_inserter(children));
  children.push_back(users_actor(daemon));
  children.push_back(registry_actor());
  children.push_back(gateway_actor(daemon));
  children.push_back(hosting::extensions_actor({.home = settings.home.path}));
  if (port) {
    children.push_back(
        link::links_actor(port,
                          link::TlsContext::for_controller(authority->controller_credentials(now),
                                                           authority->certificate()),
                          programs.may_act));
  }
  children.push_back(checkup_actor(settings.home, std::nullopt));
  return supervisor(at::controller().path, {}, std::move(children));
}

ChildSpec relay_tree(const DaemonSettings& settings) {
  auto daemon = daemon_facts(settings);
  const auto& name = settings.dialer->settings().node;
  daemon.node = name;
  return agent_supervisor(name,
                          {link::uplink_actor(name, settings.dialer), node_gateway_actor(daemon)});
}

ChildSpec agent_tree(const DaemonSettings& settings, const NodeFacts& node,
                     const ClusterIdentity& cluster) {
  const auto& home = settings.home;
  const auto programs = program_settings(home);
  // A new store counts its jobs from 1 again, so it must not find an old one's spool.
  const auto spool = home.spool() + '/' + cluster.id;
  const LauncherSettings launcher{.program = programs.shepherd,
                                  .home = home.path,
                                  .spool = spool,
                                  .node_name = node.name,
                                  .open_files = settings.jobs_open_files,
                                  .cpus = node.capacity.millicpus / millis_per_cpu};
  std::vector<ChildSpec> children;
  Address<EntranceHandle> entrance{at::nodes().path};
  if (settings.dialer) {
    children = {link::uplink_actor(node.name, settings.dialer),
                node_gateway_actor(daemon_facts(settings))};
    entrance = at::uplink(node.name);
  }
  std::ranges::move(
      agent_core(node, entrance, {node_hooks(node.name, programs), launcher_actor(launcher)}),
      std::back_inserter(children));
  children.push_back(checkup_actor(home, node));
  // Last, so that nothing else restarts with it.
  children.push_back(hosting::extensions_actor({node.name, home.path, !settings.dialer}));
  return agent_supervisor(node.name, std::move(children));
}

}  // namespace troupe
