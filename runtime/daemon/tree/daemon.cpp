#include "runtime/daemon/tree/daemon.hpp"

#include <algorithm>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scoped_actor.hpp>
#include <thread>
#include <utility>

#include "protocol/interfaces/extensions.hpp"
#include "runtime/daemon/tree/assembly.hpp"
#include "runtime/daemon/tree/real_environment.hpp"
#include "runtime/daemon/tree/succession.hpp"
#include "runtime/daemon/tree/workers.hpp"
#include "runtime/gateway/actor/gateway.hpp"
#include "runtime/link/actor/uplink_actor.hpp"
#include "runtime/link/actor/wire.hpp"

namespace troupe {

struct Daemon::Parts {
  struct SystemConfig : caf::actor_system_config {
    explicit SystemConfig(const DaemonSettings& settings) {
      const unsigned most = settings.dialer ? 2 : 4;
      load_workers(*this, std::clamp(std::thread::hardware_concurrency() / 2, 1U, most));
      if (settings.listen || settings.dialer) link::load_networking(*this);
    }
  };

  explicit Parts(const DaemonSettings& settings) : config{settings} {}

  RealEnvironment environment;
  Context context{environment};
  bool is_controller = true;
  bool has_probed_extensions = false;
  std::optional<std::string> node;
  Address<FrontDeskHandle> front_desk{at::controller_desk().path};
  SystemConfig config;
  caf::actor_system system{config};
  caf::actor root;

  template <class Handle, class M>
  std::optional<typename M::Answer> ask(const Address<Handle>& to, M message,
                                        Duration wait = std::chrono::seconds{1}) {
    std::optional<typename M::Answer> answer;
    const auto actor = context.directory.find(to);
    if (!actor) return answer;
    const caf::scoped_actor self{system};
    self->request(actor, wait, std::move(message))
        .receive([&](typename M::Answer& given) { answer = std::move(given); }, [](caf::error&) {});
    return answer;
  }

  bool controller_is_ready() {
    const auto jobs = ask(at::jobs(), Probe{});
    if (const auto* refusal = jobs ? std::get_if<Refusal>(&*jobs) : nullptr) {
      if (refusal->kind == RefusalKind::storage) throw std::runtime_error{refusal->message};
      return false;
    }
    const auto nodes = ask(at::scheduler(), DescribeNodes{});
    return jobs && nodes && std::holds_alternative<api::NodeList>(*nodes) &&
           context.directory.find(front_desk) && extensions_have_begun();
  }

  /// A new one must have its place in the events before a user can cause any.
  bool extensions_have_begun() {
    has_probed_extensions =
        has_probed_extensions || ask(at::extensions(), Probe{}, 2 * users_wait_for_extensions);
    return has_probed_extensions;
  }

  bool node_is_ready(const std::string& name) const {
    const auto launcher = context.directory.vitals(at::launcher(name).path);
    if (launcher && launcher->restarts > 3 && !launcher->last_failure().cause.empty()) {
      throw std::runtime_error{launcher->last_failure().cause};
    }
    const auto trouble = uplink_trouble();
    if (trouble && trouble->is_lasting) throw std::runtime_error{trouble->cause};
    const auto session = context.directory.vitals(at::session(name).path);
    return session && session->summary().state == "open";
  }

  std::optional<link::UplinkTrouble> uplink_trouble() const {
    const auto uplink = node ? context.directory.vitals(at::uplink(*node).path) : nullptr;
    return uplink ? link::trouble_of(*uplink) : std::nullopt;
  }
};

Daemon::Daemon(const DaemonSettings& settings) {
  if (settings.store_url) {
    succession_ = std::make_unique<Succession>(settings);
    return;
  }
  parts_ = std::make_unique<Parts>(settings);
  auto& context = parts_->context;
  link::close_remote_services(parts_->system);
  std::vector<ChildSpec> halves;
  parts_->is_controller = !settings.dialer;
  if (parts_->is_controller) {
    halves.push_back(controller_tree(settings, context));
  } else {
    context.cluster.id = settings.dialer->cluster();
    parts_->front_desk.path = at::node_desk(settings.dialer->settings().node).path;
    if (!settings.node) halves.push_back(relay_tree(settings));
  }
  if (const auto& node = settings.node) {
    parts_->node = node->name;
    halves.push_back(agent_tree(settings, *node, context.cluster));
  }
  // Nothing stands above the root, so it never gives up, and is not listed for drills.
  const auto root = supervisor("/", {.excess = RestartPolicy::Excess::persist}, std::move(halves));
  parts_->root =
      root.start({&context, std::make_shared<Vitals>(root.path, root.kind), &parts_->system});
}

Daemon::~Daemon() {
  if (succession_) return;
  // The handle stays, or CAF would collect the root while it waits for its children.
  caf::anon_send_exit(parts_->root, caf::exit_reason::user_shutdown);
  parts_->system.await_all_actors_done();
}

bool Daemon::is_ready() {
  if (succession_) return succession_->is_ready();
  if (parts_->is_controller && !parts_->controller_is_ready()) return false;
  const auto& node = parts_->node;
  return !node || parts_->node_is_ready(*node);
}

std::optional<std::string> Daemon::link_problem() const {
  const auto trouble = parts_ ? parts_->uplink_trouble() : std::nullopt;
  return trouble ? std::optional{trouble->cause} : std::nullopt;
}

void Daemon::serve(Call call) {
  if (succession_) return succession_->serve(std::move(call));
  if (const auto gateway = parts_->context.directory.find(parts_->front_desk)) {
    caf::anon_send(gateway, std::move(call));
  }
}

}  // namespace troupe
