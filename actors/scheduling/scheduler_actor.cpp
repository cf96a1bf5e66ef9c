#include "actors/scheduling/scheduler_actor.hpp"

#include <deque>
#include <utility>

#include "actors/core/spawn.hpp"
#include "actors/node/declared.hpp"
#include "actors/scheduling/admission.hpp"
#include "actors/scheduling/bookkeeper.hpp"
#include "actors/scheduling/digest.hpp"
#include "actors/scheduling/evaluation_actor.hpp"
#include "actors/scheduling/fair_share.hpp"
#include "actors/scheduling/occupancy.hpp"
#include "actors/scheduling/reasons.hpp"
#include "protocol/interfaces/catalogue.hpp"

namespace troupe {
namespace {

/// Lends its snapshot to one evaluation at a time. Changes that arrive meanwhile are held back,
/// then applied before the plan is booked, and together trigger the next evaluation.
class SchedulerActor : public Supervisor {
 public:
  using Handle = SchedulerHandle;

  explicit SchedulerActor(Birth birth) : Supervisor{std::move(birth), {}} {}

  void on(Standing& standing) { receive(std::move(standing)); }
  void on(NodeUpdate& update) { receive(std::move(update)); }
  void on(HistoryUpdate& update) { receive(std::move(update)); }
  void on(Reconfigured& news) { receive(news); }
  void on(Flush&) { begin_evaluation(); }

  void on(Admit& admit, const Answer<Admit::Answer>& answer) {
    once_current(answer, [this, admit = std::move(admit)]() -> Admit::Answer {
      auto refusal = refuse_the_impossible(for_user(admit.uid, admit.demand), snapshot());
      api::Done done;
      if (refusal && admit.may_fit_nowhere) done.note = std::exchange(refusal, {})->message;
      if (!refusal) {
        refusal = turnstile_.admit(admit.association, admit.demand, admit.units, snapshot(),
                                   steady_clock());
      }
      if (refusal) return *refusal;
      return done;
    });
  }

  void on(CountQueued&, const Answer<CountQueued::Answer>& answer) {
    once_current(answer, [this] { return QueueCounts{count_queued(snapshot(), *plan_)}; });
  }

  void on(DescribeEvaluations&, const Answer<DescribeEvaluations::Answer>& answer) {
    once_current(answer, [this] {
      return api::EvaluationList{{evaluations_.begin(), evaluations_.end()},
                                 waiting_shapes(snapshot(), *plan_, now())};
    });
  }

  void on(DescribeNodes&, const Answer<DescribeNodes::Answer>& answer) {
    once_current(answer, [this] {
      api::NodeList list;
      for (const auto& [name, node] : snapshot().ledger.nodes()) list.nodes.push_back(node.status);
      return list;
    });
  }

  void on(DescribeUsage&, const Answer<DescribeUsage::Answer>& answer) {
    once_current(answer, [this] {
      return api::UsageReport{usage_tree(books_.history(), snapshot().tallies, *config(), now())};
    });
  }

  // The plan in the making, or the one after it, may be the first to know these jobs.
  void on(ExplainQueued& question, const Answer<Explanations>& answer) {
    constexpr size_t most_waiting = 1024;
    if (!term_) {
      const Wait wait{WaitReason::priority,
                      "the scheduler has just started, and is reading the queue"};
      return answer({{question.jobs.size(), wait}});
    }
    const int plans_to_wait = (is_lent_ ? 1 : 0) + (is_stale_ || !held_back_.empty() ? 1 : 0);
    const bool can_wait = questions_.size() < most_waiting;
    questions_.push_back({std::move(question), answer, can_wait ? plans_to_wait : 0});
    answer_questions(0);
  }

 private:
  using Update = std::variant<Standing, NodeUpdate, HistoryUpdate, Reconfigured>;

  struct Question {
    ExplainQueued about;
    Answer<Explanations> answer;
    int plans_to_wait = 0;
  };

  static constexpr std::string_view occupancy_deadline = "tell nodes";
  static constexpr std::string_view redial_deadline = "stop expecting nodes";
  static constexpr std::string_view change_deadline = "plan again";
  /// How many jobs of each line are given an expected start when someone asks.
  static constexpr uint32_t forecast_reservations = 100;

  const Snapshot& snapshot() const { return *books_.snapshot(); }

  /// Whoever has just been told that a node drains or a job has ended must not hear otherwise here.
  template <class T, class Work>
  void once_current(const Answer<T>& answer, Work work) {
    if (!term_) return answer(restarting());
    if (held_back_.empty()) return answer(work());
    awaiting_changes_.emplace_back([answer, work = std::move(work)] { answer(work()); });
  }

  void start() override {
    enter("loading");
    books_.configure(config());
    adopt(evaluation_actor());
    tell(at::nodes(), RollCall{});
    tell(at::accounting(), RollCall{});
    insist(at::store(), BeginTerm{}, [this](Term& term) { load_nodes(term); });
  }

  void load_nodes(Term term) {
    insist(at::store(), LoadNodes{}, [this, term](LoadedNodes& loaded) {
      const auto settings = config();
      for (const auto& record : known_nodes(std::move(loaded.nodes), *settings)) {
        if (record.has_joined && record.power == Power::on)
          expected_back_.insert(record.facts.name);
        auto status = amended(record, *settings);
        status.detail = "not heard from yet";
        status.since = now();
        books_.update_node(std::move(status));
      }
      arm(redial_deadline, 2 * settings->timeouts.heartbeat, Outlives::state);
      load_jobs(term, 0);
    });
  }

  void load_jobs(Term term, JobId after) {
    insist(at::store(), LoadUnfinished{after}, [this, term](LoadedJobs& page) {
      for (const auto& job : page.jobs) books_.update(standing_of(job));
      if (!page.jobs.empty()) return load_jobs(term, page.jobs.back().id);
      term_ = term.number;
      is_stale_ = true;
      take_back();
      follow_up();
    });
  }

  void receive(Update update) {
    if (is_lent_) return held_back_.push_back(std::move(update));
    std::visit([this](auto& held) { apply(held); }, update);
    follow_up();
  }

  void apply(const Standing& standing) {
    turnstile_.on_standing(standing);
    is_stale_ |= books_.update(standing);
    if (!standing.restarted) return;
    // It may have lost an offer, or an order to give way.
    is_stale_ |= !plan_->awaiting_victims.empty();
    if (auto offer = books_.open_offer(standing.job)) make_offer(standing.job, std::move(*offer));
  }

  void apply(NodeUpdate& update) {
    const auto name = update.status.record.facts.name;
    is_stale_ = true;
    if (update.status.in_session) expected_back_.erase(name);
    if (update.removed) return books_.remove_node(name);
    books_.update_node(std::move(update.status), update.serial);
    if (!update.resync) return;
    for (const auto job : snapshot().ledger.nodes().at(name).jobs) tell(at::job(job), Resync{});
  }

  void apply(HistoryUpdate& update) {
    for (auto& [user, history] : update.users) books_.update_history(user, std::move(history));
  }

  void apply(Reconfigured&) {
    books_.configure(config());
    occupancies_ = {};
    is_stale_ = true;
  }

  void take_back() {
    is_lent_ = false;
    enter("idle");
    for (auto& update : std::exchange(held_back_, {})) {
      std::visit([this](auto& held) { apply(held); }, update);
    }
    for (const auto& answer : std::exchange(awaiting_changes_, {})) answer();
  }

  /// Changes that are in the mailbox already share one evaluation, and one look at all the nodes.
  void follow_up() {
    if (is_lent_) return;
    if (snapshot().queue.size() == 0) {
      is_stale_ = false;
      if (!plan_->wanted.empty()) plan_ = std::make_shared<const Plan>();
      answer_questions(INT32_MAX);
    }
    if (is_stale_ && !std::exchange(will_evaluate_, true)) {
      tell(caf::actor_cast<SchedulerHandle>(handle()), Flush{});
    }
    if (!occupancies_.is_current(snapshot().ledger, wanted()) &&
        !std::exchange(will_tell_nodes_, true)) {
      arm(occupancy_deadline, std::chrono::milliseconds{2}, Outlives::state);
    }
  }

  void on_deadline(std::string_view name) override {
    if (name == change_deadline) return plan_again();
    if (name == redial_deadline) return expected_back_.clear(), follow_up();
    if (name != occupancy_deadline) return Supervisor::on_deadline(name);
    will_tell_nodes_ = false;
    for (const auto& [node, occupancy] :
         occupancies_.changes(snapshot().ledger, wanted(), *snapshot().config)) {
      tell(at::node(node), occupancy);
    }
  }

  /// After a restart, none is booted for work that the nodes which are about to redial could take.
  const std::set<std::string>& wanted() const {
    static const std::set<std::string> none;
    return expected_back_.empty() ? plan_->wanted : none;
  }

  void plan_again() {
    is_stale_ = true;
    follow_up();
  }

  void begin_evaluation() {
    will_evaluate_ = false;
    if (is_lent_ || !std::exchange(is_stale_, false)) return;
    books_.configure(config());
    books_.prepare(now());
    if (const auto next = books_.next_change(now())) {
      arm(change_deadline, *next - now(), Outlives::state);
    }
    is_lent_ = true;
    lent_at_ = steady_now();
    enter("evaluating");
    ask(
        at::evaluation(), Evaluate{books_.snapshot()},
        [this](Proposed& proposed) { on_plan(std::move(proposed.plan)); },
        [this] { on_no_plan(); });
  }

  void on_plan(std::shared_ptr<const Plan> plan) {
    reset_backoff();
    plan_ = std::move(plan);
    note_evaluation();
    const auto planned_under = snapshot().config;
    take_back();
    // Limits may have been lowered meanwhile.
    const bool holds = planned_under == snapshot().config;
    size_t booked = 0;
    for (auto& [job, offer] :
         holds ? books_.book(plan_->proposals, now()) : std::map<JobId, Offer>{}) {
      booked += offer.placements.size();
      make_offer(job, std::move(offer));
    }
    is_stale_ |= plan_->cut_short || booked < plan_->proposals.size();
    if (holds) {
      for (auto& [job, order] : books_.preemptions(*plan_)) tell(at::job(job), std::move(order));
    }
    answer_questions(1);
    follow_up();
  }

  void note_evaluation() {
    constexpr size_t most_kept = 100;
    auto summary = summary_of(*plan_);
    summary.number = evaluations_.empty() ? 1 : evaluations_.back().number + 1;
    summary.seconds = std::chrono::ceil<Duration>(steady_now() - lent_at_);
    summary.at = now() - summary.seconds;
    context().meters.count_evaluation(summary.seconds);
    if (evaluations_.size() == most_kept) evaluations_.pop_front();
    evaluations_.push_back(std::move(summary));
  }

  void on_no_plan() {
    // An evaluation that is merely slow still reads the snapshot, which must then never change.
    if (steady_now() - lent_at_ >= patience) return fail("an evaluation did not end in time");
    take_back();
    answer_questions(INT32_MAX);
    retry_later([this] { plan_again(); });
  }

  void make_offer(JobId job, Offer offer) {
    offer.term = *term_;
    tell(at::job(job), std::move(offer));
  }

  void answer_questions(int plans_made) {
    if (questions_.empty()) return;
    Reasons reasons{snapshot(), *plan_, now()};
    std::erase_if(questions_, [&](Question& question) {
      if ((question.plans_to_wait -= plans_made) > 0) return false;
      question.answer(explain(question.about, reasons));
      return true;
    });
  }

  Explanations explain(const ExplainQueued& about, Reasons& reasons) {
    using Depth = ExplainQueued::Depth;
    Explanations explanations;
    explanations.waits.reserve(about.jobs.size());
    for (const auto job : about.jobs) {
      auto& wait = explanations.waits.emplace_back(
          about.depth == Depth::reason ? reasons.in_brief(job) : reasons.of(job));
      if (wait && !wait->expected_start && about.depth == Depth::forecast) {
        wait->expected_start = reserved_start(forecast(), job);
      }
    }
    return explanations;
  }

  /// A plan with far more reservations than the real one. It is only read. However many ask, making
  /// it takes a small part of this actor's time.
  const Plan& forecast() {
    if (is_lent_ || forecast_of_ == plan_ || steady_now() < next_forecast_) return forecast_;
    const auto began = steady_now();
    books_.prepare(now());
    forecast_ = evaluate(snapshot(), now(), forecast_reservations);
    forecast_of_ = plan_;
    next_forecast_ = steady_now() + 20 * (steady_now() - began);
    return forecast_;
  }

  StatusFields status() const override {
    const auto& queue = snapshot().queue;
    return {{"queued", static_cast<int64_t>(queue.size())},
            {"shapes", std::ssize(queue.shapes())},
            {"booked", std::ssize(snapshot().ledger.bookings())},
            {"term", static_cast<int64_t>(term_.value_or(0))}};
  }

  Bookkeeper books_;
  Turnstile turnstile_;
  std::optional<uint64_t> term_;  ///< Set once the books are loaded.
  std::shared_ptr<const Plan> plan_ = std::make_shared<const Plan>();
  bool is_lent_ = true;  ///< To an evaluation, or at first to the loading.
  SteadyTime lent_at_;
  bool is_stale_ = false;
  bool will_evaluate_ = false;
  std::vector<Update> held_back_;
  std::vector<std::function<void()>> awaiting_changes_;

  Occupancies occupancies_;
  bool will_tell_nodes_ = false;
  std::set<std::string> expected_back_;

  std::deque<EvaluationSummary> evaluations_;
  std::vector<Question> questions_;
  Plan forecast_;
  std::shared_ptr<const Plan> forecast_of_;
  SteadyTime next_forecast_;
};

}  // namespace

ChildSpec scheduler_actor() {
  return {at::scheduler().path, "scheduler",
          [](Birth birth) { return spawn<SchedulerActor>(std::move(birth)); }};
}

}  // namespace troupe
