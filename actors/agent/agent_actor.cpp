#include "actors/agent/agent_actor.hpp"

#include <utility>

#include "actors/agent/executor_actor.hpp"
#include "actors/core/spawn.hpp"
#include "protocol/interfaces/catalogue.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view reopen = "reopen";
constexpr std::string_view heartbeat = "heartbeat";

/// Surveys the spool, joins the controller, has every attempt reported, then relays.
class SessionActor : public Actor {
 public:
  using Handle = SessionHandle;

  SessionActor(Birth birth, NodeFacts facts) : Actor{std::move(birth)}, facts_{std::move(facts)} {}

  void on(Survey& survey) {
    if (node_) return;
    in_spool_.clear();
    for (const auto& report : survey.steps) in_spool_.push_back(report.step.attempt);
    hello_ = {self().id() << 24 | ++openings_, facts_, std::move(survey.incarnation)};
    auto& warnings = hello_.facts.warnings;
    warnings.insert(warnings.end(), survey.warnings.begin(), survey.warnings.end());
    enter("joining");
    tries_ = 0;
    join();
  }

  void on(Joined& joined) {
    if (joined.session != hello_.session) return;
    if (node_) self().demonitor(node_.address());
    node_ = caf::actor_cast<NodeHandle>(joined.node);
    self().monitor(node_);
    config_ = std::move(joined.welcome.config);
    enter("open");
    tell(at::executors(facts_.name), Reconcile{std::exchange(in_spool_, {})});
    beat();
  }

  void on(ToNode& message) {
    if (!node_ || message.session != hello_.session) return;
    tell(at::executors(facts_.name), std::move(message.order));
  }

  void on(StepReport& report) { tell(node_, FromNode{hello_.session, std::move(report)}); }

  void on(StuckProcesses& stuck) {
    stuck_ = std::move(stuck);
    if (node_) beat();
  }

  void on(FetchOutput& fetch, const Answer<FetchOutput::Answer>& answer) {
    relay(at::launcher(facts_.name), std::move(fetch), answer);
  }

 private:
  void start() override { survey(); }

  void survey() {
    node_ = nullptr;
    enter("surveying");
    tell(at::launcher(facts_.name), ToHost{launcher::TakeSurvey{}});
    arm(heartbeat, patience);
  }

  void join() {
    tell(at::nodes(), Join{hello_, handle()});
    arm(reopen, backoff(20ms, tries_++, 2s));
  }

  void beat() {
    tell(node_, FromNode{hello_.session, Heartbeat{hash_of(config_), stuck_}});
    arm(heartbeat, config_.timeouts.heartbeat);
  }

  void on_deadline(std::string_view name) override {
    if (name == reopen) return join();
    node_ ? beat() : survey();
  }

  void on_down(const caf::down_msg& down) override {
    if (down.source == node_.address()) survey();
  }

  StatusFields status() const override { return {{"openings", static_cast<int64_t>(openings_)}}; }

  NodeFacts facts_;
  Hello hello_;
  std::vector<AttemptId> in_spool_;
  NodeHandle node_;  ///< Null until the session is open.
  ClusterConfig config_;
  StuckProcesses stuck_;
  uint64_t openings_ = 0;
  unsigned tries_ = 0;
};

}  // namespace

ChildSpec agent_actor(const NodeFacts& facts, ChildSpec launcher) {
  ChildSpec session{at::session(facts.name).path, "session",
                    [facts](Birth birth) { return spawn<SessionActor>(std::move(birth), facts); }};
  return supervisor(at::agent(facts.name).path, {.strategy = RestartPolicy::Strategy::rest_for_one},
                    {std::move(launcher), executors_actor(facts.name), std::move(session)});
}

}  // namespace troupe
