#include "runtime/replay/driver/driver.hpp"

#include "actors/core/spawn.hpp"
#include "actors/node/declared.hpp"
#include "actors/scheduling/scheduler_actor.hpp"
#include "protocol/interfaces/catalogue.hpp"
#include "runtime/simulation/stage.hpp"

namespace troupe::replay {

/// What the driver shares with its stand-in, which runs on the same thread.
struct Backstage {
  PretendJobs jobs;
  std::optional<Refusal> refusal;
  std::optional<Wait> wait;
};

namespace {

/// For the stand-in to ask the scheduler.
struct Question {
  std::variant<Admit, ExplainQueued> what;
  TROUPE_MESSAGE(Question)
};

void post(const Directory& directory, Mail mail) {
  const auto scheduler = directory.find(at::scheduler());
  if (!scheduler) return;  // It has failed, which `settle` reports.
  if (!mail.histories.empty()) caf::anon_send(scheduler, HistoryUpdate{std::move(mail.histories)});
  for (auto& standing : mail.standings) caf::anon_send(scheduler, std::move(standing));
}

/// Lives at the path of an empty store, and at that of each unfinished job.
class StandIn : public Actor {
 public:
  using Handle = Interface<Answers<BeginTerm>, Answers<LoadNodes>, Answers<LoadUnfinished>,
                           Takes<Offer>, Takes<Preempt>, Takes<Resync>, Takes<Question>>;

  StandIn(Birth birth, Backstage* backstage) : Actor{std::move(birth)}, backstage_{*backstage} {}

  void on(BeginTerm&, const Answer<BeginTerm::Answer>& answer) { answer(Term{1}); }
  void on(LoadNodes&, const Answer<LoadNodes::Answer>& answer) { answer(LoadedNodes{}); }
  void on(LoadUnfinished&, const Answer<LoadUnfinished::Answer>& answer) { answer(LoadedJobs{}); }
  /// These jobs give nodes no orders that could be repeated.
  void on(Resync&) {}

  void on(Offer& offer) {
    Mail mail;
    backstage_.jobs.on_offer(std::move(offer), now(), mail);
    post(context().directory, std::move(mail));
  }

  void on(Preempt& preempt) {
    Mail mail;
    backstage_.jobs.on_preempt(preempt, now(), mail);
    post(context().directory, std::move(mail));
  }

  void on(Question& question) {
    const auto unanswered = [this] { fail("the scheduler did not answer"); };
    if (auto* admit = std::get_if<Admit>(&question.what)) {
      const auto note = [this](Admit::Answer& answer) {
        if (auto* refusal = std::get_if<Refusal>(&answer)) backstage_.refusal = std::move(*refusal);
      };
      return ask(at::scheduler(), std::move(*admit), note, unanswered);
    }
    const auto note = [this](Explanations& answer) { backstage_.wait = answer.waits.at(0); };
    ask(at::scheduler(), std::get<ExplainQueued>(question.what), note, unanswered);
  }

 private:
  Backstage& backstage_;
};

NodeStatus open_for_work(const NodeRecord& node, const ClusterConfig& config, Instant now) {
  auto status = amended({.facts = node.facts, .has_joined = node.has_joined}, config);
  status.record.has_joined = status.in_session = status.schedulable = true;
  status.liveness = Liveness::responding;
  status.pool.clear();
  status.since = now;
  return status;
}

}  // namespace

// Backstage comes first, so that it outlasts the actors.
class Driver::Rig : public Backstage, public simulation::Stage {
 public:
  Rig(const ClusterConfig& config, Observer observer)
      : Backstage{{config, forgetting_paths(this, std::move(observer))}} {
    context.config.set(std::make_shared<const ClusterConfig>(config));
  }

  void begin() {
    start(supervisor(at::controller().path, {.ordered = true},
                     {{at::store().path, "store",
                       [this](Birth birth) {
                         return spawn<StandIn>(std::move(birth), static_cast<Backstage*>(this));
                       }},
                      scheduler_actor()}));
    settle();
    stand_in_ = context.directory.find(Address<StandIn::Handle>{at::store().path}).address();
  }

  /// Timers that are due fire, but their actors do not run yet.
  void set_clock(Instant at) {
    if (at > end_of_time) {
      throw std::runtime_error{"the replay would last beyond the year 2250; replay fewer jobs"};
    }
    clock_.advance_time(std::max(at - now(), Duration::zero()));
  }

  void settle() {
    step(SIZE_MAX);
    if (!errors.empty()) throw std::runtime_error{"the replay has failed at " + errors.front()};
  }

  void enter(JobId job) { context.directory.enter(at::job(job).path, "job")->attach(stand_in_); }

  void ask(std::variant<Admit, ExplainQueued> question) {
    caf::anon_send(caf::actor_cast<caf::actor>(stand_in_), Question{std::move(question)});
    settle();
  }

  std::optional<Instant> next_timer() const {
    if (clock_.schedule().empty()) return std::nullopt;
    return now() + std::chrono::ceil<Duration>(clock_.schedule().begin()->first - clock_.now());
  }

  int64_t millicpus = 0;

 private:
  static Observer forgetting_paths(Rig* rig, Observer observer) {
    observer.on_end = [rig, on_end = std::move(observer.on_end)](const Run& run) {
      if (run.ending != Run::Ending::requeued) rig->context.directory.remove(at::job(run.job).path);
      on_end(run);
    };
    return observer;
  }

  caf::detail::test_actor_clock& clock_ =
      dynamic_cast<caf::detail::test_actor_clock&>(system().clock());
  caf::actor_addr stand_in_;
};

Driver::Driver(const ClusterConfig& config, const std::vector<NodeRecord>& nodes, Instant start,
               Observer observer)
    : rig_{std::make_unique<Rig>(config, std::move(observer))} {
  rig_->set_clock(start);
  rig_->begin();
  const auto scheduler = rig_->context.directory.find(at::scheduler());
  for (const auto& node : known_nodes(nodes, config)) {
    auto status = open_for_work(node, config, start);
    rig_->millicpus += status.record.facts.capacity.millicpus;
    caf::anon_send(scheduler, NodeUpdate{.status = std::move(status), .serial = 1});
  }
  rig_->settle();
}

Driver::~Driver() = default;

std::optional<Instant> Driver::next_event() const {
  const auto end = rig_->jobs.next_end();
  const auto timer = rig_->next_timer();
  return end && (!timer || *end < *timer) ? end : timer;
}

void Driver::advance(Instant at, std::vector<Submission> submissions) {
  rig_->set_clock(at);
  Mail mail;
  rig_->jobs.end_those_due(at, mail);
  for (auto& submission : submissions) {
    rig_->enter(submission.id);
    rig_->jobs.submit(std::move(submission), at, mail);
  }
  post(rig_->context.directory, std::move(mail));
  rig_->settle();
}

std::optional<Refusal> Driver::refusal_of(const Request& request, uint64_t units) {
  const auto& [owner, spec, max_running] = request;
  rig_->ask(Admit{demand_of(spec), owner.uid, association_of(spec, owner), units});
  return std::exchange(rig_->refusal, std::nullopt);
}

std::optional<Wait> Driver::wait_of(JobId job) {
  rig_->ask(ExplainQueued{{job}});
  return std::exchange(rig_->wait, std::nullopt);
}

Instant Driver::now() const { return rig_->now(); }
const PretendJobs& Driver::jobs() const { return rig_->jobs; }
int64_t Driver::millicpus() const { return rig_->millicpus; }

uint64_t Driver::passes() const {
  return rig_->context.directory.vitals(at::evaluation().path)->processed;
}

}  // namespace troupe::replay
