#include "actors/agent/session_actor.hpp"

#include <algorithm>
#include <utility>

#include "actors/agent/contact.hpp"
#include "actors/core/spawn.hpp"
#include "protocol/interfaces/extensions.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

/// A spool that is not the one for which the attempt was booked cannot tell whether a job step has
/// run before. So its launch becomes a question, by whose answer the job learns of the loss.
void forestall_relaunch(Order& order, const std::string& node, const std::string& incarnation) {
  auto* for_step = std::get_if<order::ForStep>(&order.what);
  const auto* prepare =
      for_step == nullptr ? nullptr : std::get_if<order::Prepare>(&for_step->what);
  if (prepare == nullptr) return;
  const bool is_booked = std::ranges::any_of(prepare->spec->shares, [&](const Share& share) {
    return share.node == node && share.incarnation == incarnation;
  });
  if (!is_booked) for_step->what = order::Inquire{};
}

/// Surveys the spool, joins the controller, has every attempt reported, then relays.
class SessionActor : public Actor {
 public:
  using Handle = SessionHandle;

  SessionActor(Birth birth, NodeFacts facts, Address<EntranceHandle> entrance)
      : Actor{std::move(birth)}, facts_{std::move(facts)}, entrance_{std::move(entrance)} {}

  void on(Survey& survey) {
    in_spool_.clear();
    for (const auto& report : survey.steps) in_spool_.push_back(report.step);
    if (node_) return ask_after_job_steps();
    contact_.on_survey(survey);
    // Unlike those of this node's earlier daemons, too.
    const auto id = (now().time_since_epoch().count() << 12) + self().id() * 64 + ++openings_;
    hello_ = {id, facts_, std::move(survey.incarnation)};
    auto& warnings = hello_.facts.warnings;
    warnings.insert(warnings.end(), survey.warnings.begin(), survey.warnings.end());
    enter("joining");
    tries_ = 0;
    join();
  }

  void on(Joined& joined) {
    if (joined.session != hello_.session || node_ == joined.node) return;
    if (node_) self().demonitor(node_.address());
    node_ = caf::actor_cast<ControllerEndHandle>(joined.node);
    self().monitor(node_);
    enter("greeting");
    unanswered_for_ = {};
    obey(joined.welcome);
    Reconcile reconcile;
    for (const auto& step : in_spool_) reconcile.in_spool.push_back(step.attempt);
    tell(at::executors(facts_.name), std::move(reconcile));
    ask_after_job_steps();
  }

  void on(ToNode& message) {
    if (!node_ || message.session != hello_.session) return;
    std::visit([this](auto& held) { obey(held); }, message.what);
  }

  void on(SessionClosed& closed) {
    if (closed.session == hello_.session) close(closed.cause);
  }

  void on(StepReport& report) { tell(node_, FromNode{hello_.session, std::move(report)}); }

  void on(StuckProcesses& stuck) {
    stuck_ = std::move(stuck);
    beat();
  }

  void on(FetchOutput& fetch, const Answer<FetchOutput::Answer>& answer) {
    relay(at::launcher(facts_.name), std::move(fetch), answer);
  }

  void on(RemoteCall& call, const Answer<api::Response>& answer) {
    ask(
        at::node_desk(facts_.name), std::move(call),
        [answer](api::Response& given) { answer(std::move(given)); },
        [answer] { answer(restarting()); });
  }

 private:
  static constexpr std::string_view resurvey = "survey again";
  static constexpr std::string_view rejoin = "join again";
  static constexpr std::string_view heartbeat = "heartbeat";
  static constexpr std::string_view health_check = "health check";
  /// How long a node that joins waits for its health check, so as not to take work before it.
  static constexpr Duration first_check_patience = 1s;

  void start() override { survey(); }

  void survey() {
    hello_.session = 0;
    enter("surveying");
    disarm(heartbeat);
    tell(at::launcher(facts_.name), ToHost{launcher::TakeSurvey{}});
    arm(resurvey, patience);
  }

  void ask_after_job_steps() {
    for (const auto& step : std::exchange(in_spool_, {})) {
      if (step.number == 0) continue;
      tell(at::executors(facts_.name),
           Order{step.attempt, order::ForStep{step.number, order::Inquire{}}});
    }
  }

  void join() {
    tell(entrance_, Join{hello_, handle()});
    arm(rejoin, backoff(20ms, tries_++, 2s));
  }

  void close(const std::string& cause) {
    if (node_) {
      log(LogLevel::warning, "opening a new session: " + cause);
      self().demonitor(std::exchange(node_, nullptr).address());
    }
    survey();
  }

  void obey(Welcome& welcome) {
    // The controller's own node shares its configuration, of which this may be an old one.
    if (entrance_.path != at::nodes().path) context().config.set(std::move(welcome.config));
    const bool is_new = std::exchange(config_hash_, welcome.config_hash) != welcome.config_hash;
    if (is_new) tell(at::extensions(facts_.name), Reconfigured{});
    if (is_new) check_health();
    const bool is_first_check = is_checking_ && contact_.at() == Duration::zero();
    is_first_check ? arm(heartbeat, first_check_patience, Outlives::state) : beat();
  }

  void obey(Order& order) {
    // A go that has lain in a buffer may be for an attempt that runs elsewhere by now. The executor
    // repeats that it is ready, and gets a fresh answer.
    const bool is_out_of_touch = steady_clock() - contact_.at() > config()->timeouts.unresponsive;
    if (is_out_of_touch && std::holds_alternative<order::Go>(order.what)) return;
    forestall_relaunch(order, facts_.name, hello_.incarnation);
    const bool renewed = contact_.renews_leases();
    contact_.on_order(order);
    if (!renewed) renew_leases();
    if (contact_.heartbeat_interval(config()->timeouts) < interval_) beat();
    tell(at::executors(facts_.name), std::move(order));
  }

  void obey(const HeartbeatHeard& heard) {
    enter("open");
    unanswered_for_ = {};
    contact_.on_heard(heard);
    renew_leases();
  }

  void obey(const node_command::SetLogLevel& command) {
    const auto level = enum_named<LogLevel>(command.level);
    if (level) context().environment.set_log_level(*level);
  }

  void renew_leases() {
    if (!contact_.renews_leases()) return;
    tell(at::launcher(facts_.name), ToHost{launcher::Contact{contact_.at()}});
  }

  void beat() {
    if (!node_) return;
    tell(node_,
         FromNode{hello_.session, Heartbeat{steady_clock(), config_hash_, stuck_, health_fault_}});
    interval_ = contact_.heartbeat_interval(config()->timeouts);
    arm(heartbeat, interval_, Outlives::state);
  }

  void check_health() {
    const auto settings = config();
    if (settings->hooks.health_check.empty()) return void(health_fault_ = "");
    if (std::exchange(is_checking_, true)) return;
    ask(
        at::hooks(facts_.name), RunHook{Hook::health_check},
        [this](HookResult& result) {
          is_checking_ = false;
          const auto policy = config()->health;
          health_fault_ = config()->hooks.health_check.empty() ? "" : result.fault;
          arm(health_check, health_fault_->empty() ? policy.interval : policy.retry,
              Outlives::state);
          beat();
        },
        [this] { fail("the health check's result was lost"); }, settings->timeouts.hook + patience);
  }

  void on_deadline(std::string_view name) override {
    if (name == resurvey) return survey();
    if (name == rejoin) return join();
    if (name == health_check) return check_health();
    unanswered_for_ += interval_;
    unanswered_for_ > 2 * config()->timeouts.unresponsive ? close("no heartbeat is answered")
                                                          : beat();
  }

  void on_down(const caf::down_msg& down) override {
    if (down.source == node_.address()) close("its other end has gone");
  }

  StatusFields status() const override {
    return {{"openings", static_cast<int64_t>(openings_)}, {"config_hash", config_hash_}};
  }

  NodeFacts facts_;
  Address<EntranceHandle> entrance_;
  Hello hello_;
  std::vector<StepId> in_spool_;
  ControllerEndHandle node_;  ///< Null until the session is open.
  uint64_t openings_ = 0;
  unsigned tries_ = 0;

  Contact contact_;
  Duration interval_{};
  Duration unanswered_for_{};  ///< Counted in heartbeats, so a pause of this node adds nothing.
  std::string config_hash_;
  StuckProcesses stuck_;
  std::optional<std::string> health_fault_;
  bool is_checking_ = false;
};

}  // namespace

ChildSpec session_actor(const NodeFacts& facts, const Address<EntranceHandle>& entrance) {
  return {at::session(facts.name).path, "session", [facts, entrance](Birth birth) {
            return spawn<SessionActor>(std::move(birth), facts, entrance);
          }};
}

}  // namespace troupe
