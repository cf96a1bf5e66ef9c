#include "actors/node/node_actor.hpp"

#include <utility>

#include "actors/core/spawn.hpp"
#include "actors/job/briefing.hpp"
#include "actors/node/declared.hpp"
#include "actors/node/machine.hpp"
#include "protocol/interfaces/catalogue.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/executors.hpp"

namespace troupe {
namespace {

class NodeActor : public Actor {
 public:
  using Handle = NodeHandle;

  NodeActor(Birth birth, std::shared_ptr<NodeRecord> record)
      : Actor{std::move(birth)},
        kept_{std::move(record)},
        machine_{*kept_, config(), self().id() << 32, now()} {}

  void on(Join& join) {
    const bool is_repeat = session_id_ == join.hello.session && session_ == join.session;
    if (!is_repeat) {
      if (session_) self().demonitor(session_.address());
      session_ = caf::actor_cast<NodeEndHandle>(join.session);
      session_id_ = join.hello.session;
      self().monitor(session_);
    }
    tell(session_, Joined{session_id_, handle(), context().config.welcome()});
    if (!is_repeat) change([&] { machine_.on_hello(join.hello); }, Resyncs::always);
  }

  void on(FromNode& message) {
    if (!session_ || message.session != session_id_) return;
    std::visit([this](auto& held) { hear(held); }, message.what);
  }

  void on(SessionClosed& closed) {
    if (session_ && closed.session == session_id_) close_session(closed.cause);
  }

  void on(Order& order) {
    machine_.on_order(order);
    if (auto cause = machine_.eviction();
        cause && !std::holds_alternative<order::Forget>(order.what)) {
      const bool is_reachable = !machine_.is_lost();
      tell(at::job(order.attempt.job),
           NodeLost{name(), order.attempt, std::move(*cause), is_reachable});
      if (!is_reachable) return;
    }
    if (auto* prepare = std::get_if<order::Prepare>(&order.what)) {
      if (auto failure = lack_of_executor(*prepare->spec)) {
        StepReport report{
            .step{order.attempt}, .phase = StepPhase::ended, .outcome = std::move(failure)};
        if (session_) hear(report);
        return;
      }
      add_facts(prepare->spec);
    }
    send(std::move(order));
    if (machine_.is_unsettled()) change([] {});
  }

  void on(RollCall&) { announce(true); }
  void on(Reconfigured&) {
    change([] {});
  }
  void on(Occupancy& occupancy) {
    change([&] { machine_.on_occupancy(occupancy); });
  }
  void on(PowerProgress& progress) {
    change([&] { machine_.on_power(progress); });
  }

  void on(CommandNode& order, const Answer<CommandNode::Answer>& answer) {
    if (const auto* level = std::get_if<node_command::SetLogLevel>(&order.command)) {
      send(*level);
      return session_ ? answer(api::Done{}) : answer(out_of_reach());
    }
    Result<api::Done> result;
    change([&] { result = machine_.on_command(order.command, now()); });
    if (std::holds_alternative<Refusal>(result)) return answer(result);
    const auto verb = std::visit([](auto& held) { return held.record_name; }, order.command);
    log(LogLevel::info, std::string{verb} + " by " + order.by);
    save([this, answer, result](const WriteResult& written) {
      // A node that was removed leaves now.
      change([] {});
      if (written.status == WriteStatus::written) return answer(result);
      answer(Refusal{RefusalKind::storage, "it is in force, but not on disk: " + written.cause});
    });
  }

  void on(FetchOutput& fetch, const Answer<FetchOutput::Answer>& answer) {
    if (!is_in_reach()) return answer(out_of_reach());
    relay(session_, std::move(fetch), answer);
  }

  void on(RemoteCall& call, const Answer<api::Response>& answer) {
    if (!is_in_reach()) return answer(out_of_reach());
    ask(
        session_, std::move(call), [answer](api::Response& given) { answer(std::move(given)); },
        [this, answer] { answer(out_of_reach()); }, config()->timeouts.unresponsive);
  }

 private:
  enum class Resyncs { if_need_be, always };

  const std::string& name() const { return machine_.record().facts.name; }
  bool is_in_reach() const {
    return session_ && machine_.status().liveness != Liveness::unresponsive && !machine_.is_lost();
  }
  Refusal out_of_reach() const {
    return {RefusalKind::unavailable,
            "node " + name() + " does not answer: " + machine_.status().detail};
  }

  template <class What>
  void send(What what) {
    tell(session_, ToNode{session_id_, std::move(what)});
  }

  std::optional<Outcome> lack_of_executor(const LaunchSpec& launch) const {
    if (!launch.payload) return std::nullopt;
    for (const auto& extension : extensions_needed(launch.spec, launch.payload->tasks)) {
      const bool is_configured = runs_on_nodes(*config(), extension);
      if (is_configured && machine_.record().facts.attributes.contains(extension_api_attribute))
        continue;
      return Outcome{.state = JobState::launch_failed,
                     .detail = "it needs the extension " + extension +
                               (is_configured ? ", and this node's version of Troupe hosts none"
                                              : ", which nodes no longer have"),
                     .node_at_fault = is_configured};
    }
    return std::nullopt;
  }

  void add_facts(std::shared_ptr<const LaunchSpec>& launch) const {
    if (launch->spec.executor != group_executor) return;
    auto with_facts = std::make_shared<LaunchSpec>(*launch);
    with_facts->node = machine_.status().record.facts;
    launch = std::move(with_facts);
  }

  void start() override {
    stored_ = is_restart() ? "" : encode(*kept_);
    change([] {});
  }

  void hear(const Heartbeat& heartbeat) {
    // First, so that a lease is renewed before any work that the heartbeat brings about arrives.
    send(HeartbeatHeard{heartbeat.sent_at});
    change([&] { machine_.on_heartbeat(heartbeat); });
    if (auto welcome = context().config.welcome(); welcome.config_hash != heartbeat.config_hash) {
      send(std::move(welcome));
    }
  }

  void hear(StepReport& report) {
    const auto attempt = report.step.attempt;
    if (auto reply = machine_.on_report(report)) send(Order{attempt, std::move(*reply)});
    // The scheduler hears of a quarantine before the job asks it for another place.
    if (machine_.is_unsettled() || attempt.job == probe_job) change([] {});
    if (attempt.job == probe_job) return;
    NodeReport passed{name(), machine_.status().incarnation, std::move(report)};
    const auto job = context().directory.find(at::job(attempt.job));
    job ? tell(job, std::move(passed)) : tell(at::jobs(), std::move(passed));
  }

  void on_deadline(std::string_view) override {
    change([] {});
  }

  void on_down(const caf::down_msg& down) override {
    if (down.source == session_.address()) close_session("its session ended");
  }

  void close_session(const std::string& cause) {
    log(LogLevel::info, cause);
    self().demonitor(std::exchange(session_, nullptr).address());
    change([this] { machine_.on_session_closed(); });
  }

  /// Gives the machine an input, and carries out all that follows.
  template <class Input>
  void change(Input input, Resyncs resyncs = Resyncs::if_need_be) {
    const auto slept = std::chrono::ceil<Duration>(steady_now() - settled_at_);
    machine_.advance(std::min(slept, meant_to_sleep_));
    if (!follow_config()) return;
    input();
    const auto probe = machine_.settle(now());
    *kept_ = machine_.record();
    record_event();
    if (encode(*kept_) != stored_) save();

    auto eviction = machine_.eviction();
    const bool evicts_anew = eviction && eviction != eviction_;
    eviction_ = std::move(eviction);
    announce(evicts_anew || resyncs == Resyncs::always);
    wish_for_power();
    if (probe) send(Order{*probe, order::Prepare{probe_spec(*probe, *kept_, *config())}});

    settled_at_ = steady_now();
    meant_to_sleep_ = machine_.time_to_next_step(now());
    arm("next step", meant_to_sleep_, Outlives::state);
  }

  /// False if the node is no more: it was only ever declared, or has been removed.
  bool follow_config() {
    auto welcome = context().config.welcome();
    if (!machine_.record().has_joined && saves_under_way_ == 0 &&
        group_of(name(), *welcome.config) == nullptr) {
      tell(at::scheduler(), NodeUpdate{.status = machine_.status(), .removed = true});
      finish();
      return false;
    }
    if (welcome.config != machine_.config()) {
      machine_.on_config(welcome.config);
      send(std::move(welcome));
    }
    return true;
  }

  void wish_for_power() {
    const auto wish = machine_.power_wish();
    const auto serial = wish && wish->action ? std::optional{wish->serial} : std::nullopt;
    // A wish is lost if the power actor restarts.
    const bool repeats = serial && steady_now() - wished_at_ >= config()->timeouts.heartbeat;
    if (!wish || (std::exchange(wished_, serial) == serial && !repeats)) return;
    wished_at_ = steady_now();
    tell(at::power(), *wish);
  }

  void announce(bool resync) {
    const auto& status = machine_.status();
    // A deadline is worked out from two clocks, and so wavers.
    auto gist = status;
    if (gist.deadline) gist.deadline = Instant{};
    auto bytes = encode(gist) + std::to_string(machine_.serial());
    if (!resync && bytes == announced_) return;
    announced_ = std::move(bytes);
    tell(at::scheduler(), NodeUpdate{status, resync, machine_.serial()});
    enter(status.record.power == Power::on ? name_of(status.liveness)
                                           : name_of(status.record.power));
    publish_status();

    auto news = status.detail;
    for (const auto& warning : status.record.facts.warnings) news += "; " + warning;
    if (std::exchange(logged_, news) == news || vitals().processed == 0) return;
    log(status.schedulable ? LogLevel::info : LogLevel::warning, news);
  }

  /// After a failure of either of these, the next change or step tries again.
  void record_event() {
    const auto& status = machine_.status();
    const auto& record = status.record;
    NodeEvent event{{},
                    name(),
                    status.liveness,
                    record.power,
                    record.intent,
                    record.health,
                    status.schedulable};
    if (auto gist = encode(event); std::exchange(recorded_, gist) == gist) return;
    event.at = now();
    event.detail = status.detail;
    ask(
        at::store(), SaveNodeEvent{std::move(event)},
        [this](const WriteResult& result) {
          if (result.status != WriteStatus::written) recorded_.clear();
        },
        [this] { recorded_.clear(); });
  }

  void save(const std::function<void(const WriteResult&)>& then = {}) {
    stored_ = encode(*kept_);
    ++saves_under_way_;
    ask(
        at::store(), SaveNode{*kept_},
        [this, then](const WriteResult& result) {
          --saves_under_way_;
          if (result.status != WriteStatus::written) stored_.clear();
          if (then) then(result);
        },
        [this] {
          --saves_under_way_;
          stored_.clear();
        });
  }

  StatusFields status() const override {
    const auto& node = machine_.status();
    StatusFields fields{{"detail", node.detail}};
    if (node.record.health == Health::quarantined) {
      fields["trouble"] = std::string{name_of(node.record.health)};
    } else if (node.record.power == Power::on && node.record.has_joined &&
               (node.liveness == Liveness::unresponsive || machine_.is_lost())) {
      fields["trouble"] = machine_.is_lost() ? "lost" : "unresponsive";
    }
    return fields;
  }

  std::shared_ptr<NodeRecord> kept_;
  NodeMachine machine_;
  SteadyTime settled_at_ = steady_now();
  Duration meant_to_sleep_{};
  NodeEndHandle session_;
  uint64_t session_id_ = 0;
  unsigned saves_under_way_ = 0;

  // What others have last been told.
  std::string stored_;
  std::string recorded_;
  std::string announced_;
  std::string logged_;
  std::optional<std::string> eviction_;
  std::optional<uint64_t> wished_;
  SteadyTime wished_at_;
};

}  // namespace

ChildSpec node_actor(const std::shared_ptr<NodeRecord>& record) {
  return {at::node(record->facts.name).path, "node",
          [record](Birth birth) { return spawn<NodeActor>(std::move(birth), record); }};
}

}  // namespace troupe
