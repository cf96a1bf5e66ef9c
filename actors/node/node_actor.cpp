#include "actors/node/node_actor.hpp"

#include "actors/core/spawn.hpp"
#include "actors/node/machine.hpp"
#include "protocol/interfaces/catalogue.hpp"

namespace troupe {
namespace {

constexpr std::string_view tick = "tick";

class NodeActor : public Actor {
 public:
  using Handle = NodeHandle;

  NodeActor(Birth birth, NodeRecord record)
      : Actor{std::move(birth)}, machine_{std::move(record), context().config.timeouts, now()} {}

  void on(Join& join) {
    if (session_) self().demonitor(session_.address());
    session_ = caf::actor_cast<SessionHandle>(join.session);
    session_id_ = join.hello.session;
    self().monitor(session_);
    machine_.on_hello(join.hello, now());
    tell(session_, Joined{session_id_, handle(), {context().config}});
    announce(true);
    save();
  }

  void on(FromNode& message) {
    if (message.session != session_id_) return;
    if (const auto* heartbeat = std::get_if<Heartbeat>(&message.what)) {
      return change([&] { machine_.on_heartbeat(*heartbeat, now()); });
    }
    NodeReport report{name(), machine_.status().incarnation,
                      std::move(std::get<StepReport>(message.what))};
    const auto job = context().directory.find(at::job(report.report.step.attempt.job));
    job ? tell(job, std::move(report)) : tell(at::jobs(), std::move(report));
  }

  void on(Order& order) {
    if (machine_.is_lost() && !std::holds_alternative<order::Forget>(order.what)) {
      return tell(at::job(order.attempt.job), NodeLost{name(), order.attempt, machine_.loss()});
    }
    tell(session_, ToNode{session_id_, std::move(order)});
  }

  void on(RollCall&) { announce(true); }

  void on(FetchOutput& fetch, const Answer<FetchOutput::Answer>& answer) {
    if (session_) return relay(session_, std::move(fetch), answer);
    answer(Refusal{RefusalKind::unavailable,
                   "the output is on node " + name() + ": " + machine_.status().detail});
  }

 private:
  const std::string& name() const { return machine_.status().record.facts.name; }

  void start() override {
    announce(false);
    arm(tick, context().config.timeouts.heartbeat, Outlives::state);
  }

  void on_deadline(std::string_view) override {
    change([this] { machine_.on_tick(now()); });
    arm(tick, context().config.timeouts.heartbeat, Outlives::state);
  }

  void on_down(const caf::down_msg& down) override {
    if (down.source != session_.address()) return;
    session_ = nullptr;
    change([this] { machine_.on_session_closed(now()); });
  }

  template <class Transition>
  void change(Transition transition) {
    const auto before = machine_.status();
    const bool was_lost = machine_.is_lost();
    transition();
    const auto& after = machine_.status();
    if (after.detail == before.detail && after.config_hash == before.config_hash) return;
    if (after.detail != before.detail) {
      log(after.schedulable ? LogLevel::info : LogLevel::warning, after.detail);
    }
    announce(machine_.is_lost() != was_lost);
  }

  void announce(bool resync) {
    enter(name_of(machine_.status().liveness));
    publish_status();
    tell(at::scheduler(), NodeUpdate{machine_.status(), resync});
  }

  void save() {
    const auto again = [this] { retry_later([this] { save(); }); };
    ask(
        at::store(), SaveNode{machine_.status().record},
        [again](const WriteResult& result) {
          if (result.status != WriteStatus::written) again();
        },
        again);
  }

  StatusFields status() const override { return {{"detail", machine_.status().detail}}; }

  NodeMachine machine_;
  SessionHandle session_;
  uint64_t session_id_ = 0;
};

class NodesActor : public Supervisor {
 public:
  using Handle = NodesHandle;

  explicit NodesActor(Birth birth)
      : Supervisor{std::move(birth), {.excess = RestartPolicy::Excess::persist}} {}

  void on(Join& join) {
    const auto name = join.hello.facts.name;
    know({.facts = join.hello.facts})->facts = join.hello.facts;
    tell(at::node(name), std::move(join));
  }

  void on(RollCall&) {
    for (const auto& [name, record] : records_) tell(at::node(name), RollCall{});
  }

 private:
  void start() override {
    enter("supervising");
    insist(at::store(), LoadNodes{}, [this](LoadedNodes& loaded) {
      for (auto& record : loaded.nodes) know(record);
    });
  }

  NodeRecord* know(const NodeRecord& record) {
    const auto& name = record.facts.name;
    const auto [entry, is_new] = records_.try_emplace(name, record);
    auto* known = &entry->second;
    if (is_new) {
      adopt({at::node(name).path, "node",
             [known](Birth birth) { return spawn<NodeActor>(std::move(birth), *known); }});
    }
    return known;
  }

  std::map<std::string, NodeRecord> records_;  ///< What a restarted node actor begins with.
};

}  // namespace

ChildSpec nodes_actor() {
  return {at::nodes().path, "supervisor",
          [](Birth birth) { return spawn<NodesActor>(std::move(birth)); }};
}

}  // namespace troupe
