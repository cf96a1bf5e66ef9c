#include "actors/scheduling/scheduler_actor.hpp"

#include <utility>

#include "actors/core/spawn.hpp"
#include "actors/node/declared.hpp"
#include "actors/scheduling/bookkeeper.hpp"
#include "actors/scheduling/occupancy.hpp"
#include "actors/scheduling/reasons.hpp"
#include "protocol/interfaces/catalogue.hpp"

namespace troupe {
namespace {

class EvaluationActor : public Actor {
 public:
  using Handle = EvaluationHandle;
  using Actor::Actor;

  void on(Evaluate& request, const Answer<Proposed>& answer) {
    enter("planning");
    last_ = std::make_shared<const Plan>(evaluate(*request.snapshot, now()));
    ++passes_;
    enter("idle");
    answer({last_});
  }

 private:
  void start() override { enter("idle"); }

  StatusFields status() const override {
    return {{"passes", passes_},
            {"last_proposed", std::ssize(last_->proposals)},
            {"last_shapes_waiting", std::ssize(last_->verdicts)}};
  }

  std::shared_ptr<const Plan> last_ = std::make_shared<const Plan>();
  int64_t passes_ = 0;
};

/// Lends its snapshot to one evaluation at a time. Changes that arrive meanwhile are held back,
/// then applied before the plan is booked, and together trigger the next evaluation.
class SchedulerActor : public Supervisor {
 public:
  using Handle = SchedulerHandle;

  explicit SchedulerActor(Birth birth) : Supervisor{std::move(birth), {}} {}

  void on(Standing& standing) { receive(std::move(standing)); }
  void on(NodeUpdate& update) {
    nodes_are_held_back_ = is_lent_;
    receive(std::move(update));
  }
  void on(Reconfigured&) { arm(occupancy_deadline, {}, Outlives::state); }

  void on(Admit& admit, const Answer<Admit::Answer>& answer) {
    if (!term_) return answer(restarting());
    once_nodes_are_current([this, answer, demand = std::move(admit.demand)] {
      const auto refusal = refuse_the_impossible(demand, books_.snapshot()->ledger);
      refusal ? answer(*refusal) : answer(api::Done{});
    });
  }

  void on(ExplainQueued& question, const Answer<Explanations>& answer) {
    // The plan in the making may be the first to know these jobs.
    constexpr size_t most_waiting = 1024;
    questions_.emplace_back(std::move(question), answer);
    if (!is_lent_ || !term_ || questions_.size() > most_waiting) answer_questions();
  }

  void on(DescribeNodes&, const Answer<DescribeNodes::Answer>& answer) {
    if (!term_) return answer(restarting());
    once_nodes_are_current([this, answer] {
      api::NodeList list;
      for (const auto& [name, node] : books_.snapshot()->ledger.nodes()) {
        list.nodes.push_back(node.status);
      }
      answer(std::move(list));
    });
  }

 private:
  using Update = std::variant<Standing, NodeUpdate>;
  static constexpr std::string_view occupancy_deadline = "tell nodes";

  /// Whoever has just been told that a node has joined or drains must not hear otherwise here.
  void once_nodes_are_current(std::function<void()> answer) {
    nodes_are_held_back_ ? awaiting_nodes_.push_back(std::move(answer)) : answer();
  }

  void start() override {
    enter("loading");
    adopt({at::evaluation().path, "evaluation",
           [](Birth birth) { return spawn<EvaluationActor>(std::move(birth)); }});
    tell(at::nodes(), RollCall{});
    insist(at::store(), BeginTerm{}, [this](Term& term) { load_nodes(term); });
  }

  void load_nodes(Term term) {
    insist(at::store(), LoadNodes{}, [this, term](LoadedNodes& loaded) {
      const auto settings = config();
      for (const auto& record : known_nodes(std::move(loaded.nodes), *settings)) {
        auto status = amended(record, *settings);
        status.detail = "not heard from yet";
        status.since = now();
        books_.update_node(std::move(status));
      }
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
      evaluate_if_stale();
    });
  }

  void receive(Update update) {
    if (is_lent_) return held_back_.push_back(std::move(update));
    std::visit([this](auto& held) { apply(held); }, update);
    evaluate_if_stale();
  }

  void apply(const Standing& standing) {
    is_stale_ |= books_.update(standing);
    if (!standing.restarted) return;
    if (auto offer = books_.open_offer(standing.job)) make_offer(standing.job, std::move(*offer));
  }

  void apply(NodeUpdate& update) {
    const auto name = update.status.record.facts.name;
    is_stale_ = true;
    if (update.removed) return books_.remove_node(name);
    books_.update_node(std::move(update.status), update.serial);
    if (!update.resync) return;
    for (const auto job : books_.snapshot()->ledger.nodes().at(name).jobs)
      tell(at::job(job), Resync{});
  }

  void take_back() {
    is_lent_ = false;
    enter("idle");
    for (auto& update : std::exchange(held_back_, {})) {
      std::visit([this](auto& held) { apply(held); }, update);
    }
    nodes_are_held_back_ = false;
    for (const auto& answer : std::exchange(awaiting_nodes_, {})) answer();
  }

  /// Many changes in a row share one look at all the nodes.
  void expect_occupancy_changes() {
    const auto& [ledger, queue] = *books_.snapshot();
    if (queue.size() == 0 && !plan_->wanted.empty()) plan_ = std::make_shared<const Plan>();
    if (occupancies_.is_current(ledger, plan_->wanted) || std::exchange(will_tell_nodes_, true))
      return;
    arm(occupancy_deadline, std::chrono::milliseconds{2}, Outlives::state);
  }

  void on_deadline(std::string_view name) override {
    if (name != occupancy_deadline) return Supervisor::on_deadline(name);
    will_tell_nodes_ = false;
    if (!term_) return;
    for (const auto& [node, occupancy] :
         occupancies_.changes(books_.snapshot()->ledger, plan_->wanted, *config())) {
      tell(at::node(node), occupancy);
    }
  }

  void evaluate_if_stale() {
    if (is_lent_) return;
    expect_occupancy_changes();
    if (!std::exchange(is_stale_, false) || books_.snapshot()->queue.size() == 0) return;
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
    take_back();
    size_t booked = 0;
    for (auto& [job, offer] : books_.book(plan_->proposals)) {
      booked += offer.placements.size();
      make_offer(job, std::move(offer));
    }
    is_stale_ |= plan_->cut_short || booked < plan_->proposals.size();
    answer_questions();
    evaluate_if_stale();
  }

  void on_no_plan() {
    // An evaluation that is merely slow still reads the snapshot, which must then never change.
    if (steady_now() - lent_at_ >= patience) return fail("an evaluation did not end in time");
    take_back();
    answer_questions();
    retry_later([this] {
      is_stale_ = true;
      evaluate_if_stale();
    });
  }

  void make_offer(JobId job, Offer offer) {
    offer.term = *term_;
    tell(at::job(job), std::move(offer));
  }

  void answer_questions() {
    Reasons reasons{*books_.snapshot(), *plan_};
    for (const auto& [question, answer] : std::exchange(questions_, {})) {
      Explanations explanations;
      for (const auto job : question.jobs) explanations.waits.push_back(reasons.of(job));
      answer(std::move(explanations));
    }
  }

  StatusFields status() const override {
    const auto& [ledger, queue] = *books_.snapshot();
    return {{"queued", static_cast<int64_t>(queue.size())},
            {"shapes", std::ssize(queue.shapes())},
            {"booked", std::ssize(ledger.bookings())},
            {"term", static_cast<int64_t>(term_.value_or(0))}};
  }

  Bookkeeper books_;
  std::optional<uint64_t> term_;  ///< Set once the books are loaded.
  std::shared_ptr<const Plan> plan_ = std::make_shared<const Plan>();
  bool is_lent_ = true;  ///< To an evaluation, or at first to the loading.
  SteadyTime lent_at_;
  bool is_stale_ = false;
  std::vector<Update> held_back_;
  bool nodes_are_held_back_ = false;
  std::vector<std::function<void()>> awaiting_nodes_;
  Occupancies occupancies_;
  bool will_tell_nodes_ = false;
  std::vector<std::pair<ExplainQueued, Answer<Explanations>>> questions_;
};

}  // namespace

ChildSpec scheduler_actor() {
  return {at::scheduler().path, "scheduler",
          [](Birth birth) { return spawn<SchedulerActor>(std::move(birth)); }};
}

}  // namespace troupe
