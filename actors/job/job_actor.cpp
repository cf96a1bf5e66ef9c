#include "actors/job/job_actor.hpp"

#include <utility>

#include "actors/core/spawn.hpp"
#include "actors/job/briefing.hpp"
#include "actors/job/dependencies.hpp"
#include "actors/job/explain.hpp"
#include "actors/job/inbox.hpp"
#include "actors/job/stowable_machine.hpp"
#include "protocol/interfaces/catalogue.hpp"

namespace troupe {
namespace {

using Origin = JobSeed::Origin;
constexpr std::string_view first_message = "first message";

/// Feeds the machine one input at a time, and carries out its effects once its events are stored.
class JobActor : public Actor {
 public:
  using Handle = JobHandle;

  JobActor(const Birth& birth, JobId id, JobSeed seed)
      : Actor{birth}, seed_{std::move(seed)}, condemned_{birth.condemned} {
    machine_->job.id = id;
  }
  ~JobActor() override { context().meters.move(presence_, {}); }

  void on(NewJob& message, const Answer<NewJob::Answer>& answer) {
    if (!std::exchange(expects_message_, false)) return;
    auto& request = *message.request;
    machine_->job.owner = std::move(message.owner);
    machine_->job.spec = std::move(request.spec);
    auto work = begin_work({input::Submit{}, {}});
    auto change = work->turn.take_change();
    change.payload = std::make_shared<const Payload>(std::move(request.payload));
    change.key = std::move(request.key);
    work->commit.change = std::make_shared<const Change>(std::move(change));
    work->submitter = answer;
    save(work);
  }

  void on(Act& act, const Answer<Act::Answer>& answer) {
    if (trouble_) return answer(*trouble_);
    expects_message_ = false;
    inbox_.add(input::Command{act.element, std::move(act.by), std::move(act.command)}, answer);
    pump();
  }

  void on(Offer& offer) { receive(std::move(offer)); }
  void on(Preempt& order) { receive(std::move(order)); }
  void on(NodeReport& report) { receive(std::move(report)); }
  void on(NodeLost& lost) { receive(std::move(lost)); }
  void on(Resync& resync) { receive(resync); }
  void on(JobNews& news) { receive(input::News{{news}}); }

  void on(Explain&, const Answer<Explained>& answer) {
    const auto machine = machine_.copy();
    if (machine.job.version == 0) return;
    auto wait = explain(machine.job, dependencies::outstanding(machine), config()->timeouts, now());
    if (wait.reason == WaitReason::dispatch && machine.go_possible) {
      wait.detail =
          "a restart has left unknown whether it was started, so it waits for its node's report or "
          "loss; past the deadline the node is asked again";
    }
    if (trouble_) wait.detail += "; its next step cannot be recorded: " + trouble_->message;
    answer({machine.job.version, std::move(wait)});
  }

 private:
  /// A turn, until its events are on disk.
  struct Work {
    Turn turn;
    std::function<void(Result<api::Done>)> answer;
    std::optional<Answer<NewJob::Answer>> submitter;
    Commit commit;
    bool is_in_doubt = false;  ///< A try got no answer, so the change may be on disk.
  };

  const Job& job() { return machine_->job; }

  void start() override {
    expects_message_ = seed_.origin == Origin::submission || seed_.origin == Origin::revival;
    if (expects_message_) arm(first_message, patience, Outlives::state);
    if (seed_.origin == Origin::submission) return;
    if (seed_.record) return recover(std::move(*std::exchange(seed_.record, nullptr)));
    load();
  }

  void load() {
    enter("loading");
    const auto again = [this] { retry_later([this] { load(); }); };
    ask(
        at::store(), LoadJob{job().id},
        [this, again](Result<Job>& result) {
          if (auto* record = std::get_if<Job>(&result)) return recover(std::move(*record));
          // Its last actor crashed before the submission was recorded.
          std::get<Refusal>(result).kind == RefusalKind::not_found ? finish() : again();
        },
        again);
  }

  void recover(Job record) {
    machine_->job = std::move(record);
    if (condemned_) return take_turn({input::Condemn{vitals().last_failure().cause}, {}});
    take_turn({input::Recover{seed_.origin == Origin::newborn}, {}});
  }

  void receive(input::Any input) {
    inbox_.add(std::move(input));
    pump();
  }

  void on_deadline(std::string_view name) override {
    const auto deadline = enum_named<JobDeadline>(name);
    if (deadline == JobDeadline::progress && --ticks_left_ > 0) return arm(name, tick_);
    if (deadline) return receive(*deadline);
    if (!std::exchange(expects_message_, false)) return;
    seed_.origin == Origin::submission ? finish() : pump();
  }

  void pump() {
    if (busy_ || is_ending()) return;
    if (machine_->needs_census) return consult<ElementCensus>(LoadCensus{job().id});
    if (machine_->needs_facts) {
      return consult<LoadedFacts>(LoadFacts{job().spec.policies.dependencies.terms,
                                            job().payload_id(), job().owner.uid, job().spec.name});
    }
    if (!inbox_.empty()) return take_turn(inbox_.take());
    if (expects_message_) return;
    if (!announced_) announce(false);
    if (job().outcome && forwarding_ == 0) finish();
    if (job().state != JobState::pending) return;
    machine_.stow();
    rest();
  }

  template <class Found, class Question>
  void consult(Question question) {
    busy_ = true;
    insist(at::store(), std::move(question), [this](Found& found) {
      if constexpr (std::is_same_v<Found, LoadedFacts>) {
        take_turn({input::Facts{std::move(found.facts)}, {}});
      } else {
        take_turn({std::move(found), {}});
      }
    });
  }

  std::shared_ptr<Work> begin_work(JobInbox::Letter letter) {
    busy_ = true;
    auto work = std::make_shared<Work>(
        Work{{*machine_, now(), config(), context().cluster}, std::move(letter.answer)});
    troupe::handle(work->turn, letter.input);
    if (const auto* offer = std::get_if<Offer>(&letter.input)) work->commit.term = offer->term;
    return work;
  }

  void take_turn(JobInbox::Letter letter) {
    const auto work = begin_work(std::move(letter));
    if (!work->turn.must_save) return complete(*work);
    work->commit.change = std::make_shared<const Change>(work->turn.take_change());
    save(work);
  }

  void save(const std::shared_ptr<Work>& work) {
    const auto again = [this, work] { retry_later([this, work] { save(work); }); };
    ask(
        at::store(), work->commit,
        [this, work, again](const WriteResult& result) {
          const bool can_refuse = (work->answer || work->submitter) && !work->is_in_doubt;
          if (result.status == WriteStatus::failed && !can_refuse) {
            // What a node or the clock has told us stays true, and is recorded when it can be.
            trouble_ = std::make_unique<Refusal>(Refusal{RefusalKind::storage, result.cause});
            inbox_.refuse_commands(*trouble_);
            return again();
          }
          trouble_.reset();
          reset_backoff();
          result.status == WriteStatus::written ? complete(*work) : abandon(*work, result);
        },
        [work, again] {
          work->is_in_doubt = true;
          again();
        });
  }

  void abandon(const Work& work, const WriteResult& result) {
    if (result.status == WriteStatus::conflict) return fail("its record was changed under it");
    const Refusal refusal{RefusalKind::storage, result.cause};
    if (work.submitter) {
      result.status == WriteStatus::duplicate ? (*work.submitter)(api::Accepted{result.existing})
                                              : (*work.submitter)(refusal);
      return finish();
    }
    if (work.answer) work.answer(refusal);
    busy_ = false;
    pump();
  }

  void complete(Work& work) {
    auto& turn = work.turn;
    const bool withdrew = job().array && job().array->withdrawn != turn.job().array->withdrawn;
    context().meters.count(job(), turn.job());
    *machine_ = std::move(turn.machine);
    context().meters.move(presence_, Meters::presence_of(job()));
    enter(name_of(job().state));
    if (job().state != JobState::starting) payload_.reset();
    // The scheduler hears before the user, whose next question may be for it.
    if (turn.must_save || (!announced_ && seed_.origin != Origin::revival)) announce(withdrew);
    if (!turn.newborn.empty()) {
      StartElements elements;
      for (auto& write : turn.newborn) elements.newborn.push_back(std::move(write.job));
      tell(at::jobs(), std::move(elements));
    }
    for (auto& effect : turn.effects) {
      std::visit([&](auto& held) { carry_out(held, work); }, effect);
    }
    if (work.submitter) {
      disarm(first_message);
      (*work.submitter)(api::Accepted{job().id});
    }
    if (work.answer) work.answer(std::move(turn.answer));
    busy_ = false;
    pump();
  }

  void announce(bool withdrew) {
    auto standing = standing_of(job());
    standing.restarted = !std::exchange(announced_, true);
    tell(at::scheduler(), std::move(standing));
    auto news = news_of(job());
    // A crash may have kept an earlier withdrawal from being told.
    news.withdrew = withdrew || (is_restart() && job().array && !job().array->withdrawn.empty());
    tell(at::jobs(), news);
  }

  void carry_out(effect::Send& send, Work&) { tell(at::node(send.node), std::move(send.order)); }
  void carry_out(effect::Arm& timer, Work&) {
    // A node's time is counted in ticks, of which a pause of the controller costs it only one.
    if (timer.deadline == JobDeadline::progress) {
      ticks_left_ = 4;
      timer.delay = tick_ = timer.delay / ticks_left_;
    }
    arm(name_of(timer.deadline), timer.delay,
        timer.deadline == JobDeadline::steps ? Outlives::state : Outlives::nothing);
  }
  void carry_out(effect::Watch& watch, Work&) {
    tell(at::jobs(), Watch{path(), watch.job, watch.elements_too});
  }
  void carry_out(effect::StartElements& start, Work&) {
    tell(at::jobs(), StartElements{.recorded = std::move(start.elements)});
  }

  void carry_out(effect::Prepare&, Work&) {
    if (payload_) return send_prepare();
    insist(at::store(), LoadPayload{job().payload_id()}, [this](LoadedPayload& loaded) {
      if (job().state != JobState::starting) return;
      payload_ = std::move(loaded.payload);
      send_prepare();
    });
  }

  void send_prepare() {
    const auto spec = launch_spec(job(), payload_, *config());
    for (const auto& share : spec->shares) {
      tell(at::node(share.node), Order{spec->step.attempt, order::Prepare{spec}});
    }
  }

  void carry_out(effect::AnnounceEnd&, Work& work) {
    tell(at::accounting(), AttemptOver{});
    if (!work.turn.config->hooks.job_ended.empty()) tell(at::aftermath(), AttemptOver{});
  }

  void carry_out(effect::Forward& forward, Work& work) {
    ++forwarding_;
    auto answer = forward.answers ? std::exchange(work.answer, nullptr) : nullptr;
    relay(at::jobs(),
          ActOnMany{std::move(forward.elements), std::move(forward.by), std::move(forward.command),
                    forward.is_single},
          [this, answer](const Result<api::Done>& result) {
            if (answer) answer(result);
            --forwarding_;
            // An element that was not reached must not be waited for in vain.
            if (std::holds_alternative<Refusal>(result))
              retry_later([this] { receive(input::Recover{}); });
            pump();
          });
  }

  StatusFields status() const override {
    const auto job = machine_.copy().job;
    StatusFields fields{{"job", to_text(job.ref())},
                        {"version", static_cast<int64_t>(job.version)},
                        {"attempts", std::ssize(job.attempts)}};
    if (job.array) fields["unstarted"] = static_cast<int64_t>(job.array->unstarted.size());
    if (trouble_) fields["trouble"] = trouble_->message;
    return fields;
  }

  StowableMachine machine_;
  JobInbox inbox_;
  JobSeed seed_;
  std::shared_ptr<const Payload> payload_;  ///< Only while starting.
  std::unique_ptr<Refusal> trouble_;
  Meters::Presence presence_;
  Duration tick_{};
  uint32_t forwarding_ = 0;
  uint8_t ticks_left_ = 0;
  bool condemned_;
  bool busy_ = true;
  bool expects_message_ = false;
  bool announced_ = false;
};

}  // namespace

ChildSpec job_actor(JobId id, JobSeed seed) {
  return {at::job(id).path, "job", [id, seed = std::move(seed)](Birth birth) mutable {
            return spawn<JobActor>(std::move(birth), id, std::exchange(seed, {}));
          }};
}

}  // namespace troupe
