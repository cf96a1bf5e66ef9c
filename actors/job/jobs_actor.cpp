#include "actors/job/jobs_actor.hpp"

#include <deque>
#include <utility>

#include "actors/core/spawn.hpp"
#include "actors/job/job_actor.hpp"
#include "actors/job/watchlist.hpp"
#include "protocol/interfaces/catalogue.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/text.hpp"

namespace troupe {
namespace {

using Origin = JobSeed::Origin;

class JobsActor : public Supervisor {
 public:
  using Handle = JobsHandle;

  /// `bequest` outlasts its restarts: the jobs that had actors when it last ended.
  JobsActor(Birth birth, std::shared_ptr<std::set<JobId>> bequest)
      : Supervisor{std::move(birth), {.excess = RestartPolicy::Excess::condemn, .intensity = 5}},
        bequest_{std::move(bequest)} {}
  ~JobsActor() override { bequest_->merge(jobs_); }

  void on(NewJob& submission, const Answer<NewJob::Answer>& answer) {
    if (!is_loaded()) return answer(not_loaded_);
    if (child_count() >= limits::unfinished_jobs) {
      return answer(Refusal{RefusalKind::over_limit, "the cluster holds its limit of " +
                                                         counted(child_count(), "unfinished job")});
    }
    const auto id = next_id_;
    const auto& array = submission.request->spec.array;
    next_id_ += 1 + (array ? array->size() : 0);
    start_job(id, {Origin::submission});
    relay(at::job(id), std::move(submission), answer);
  }

  void on(Act& act, const Answer<Act::Answer>& answer) {
    is_loaded() ? pass_on(std::move(act), answer) : answer(not_loaded_);
  }

  void on(ActOnMany& act, const Answer<Act::Answer>& answer) {
    if (!is_loaded()) return answer(not_loaded_);
    if (!act.jobs) {
      act.jobs.emplace();
      for (const auto id : jobs_) act.jobs->add(id);
    }
    const auto round = std::make_shared<Round>(Round{std::move(act), answer});
    continue_round(round);
  }

  void on(StartElements& elements) {
    for (auto& record : elements.newborn) start_job(Origin::newborn, std::move(record));
    for (const auto& run : elements.recorded.runs) {
      for (auto id = run.begin; id < run.end; ++id) start_job(id, {});
    }
  }

  void on(Watch& watch) {
    if (!is_loaded() || jobs_.contains(watch.job.id)) {
      watchlist_.add(watch.watcher, watch.job, watch.elements_too);
    }
  }

  void on(JobNews& news) {
    for (auto& watcher : watchlist_.take_audience(news)) {
      tell(Address<WatcherHandle>{std::move(watcher)}, news);
    }
    if (!news.ref.index) return;
    const auto array = news.ref.id;
    if (!news.ended) {
      unfinished_elements_.emplace(array, news.job);
      start_job(array, {});
    } else {
      unfinished_elements_.erase({array, news.job});
    }
    tell(at::job(array), news);
  }

  void on(NodeReport& from_node) {
    const auto attempt = from_node.report.step.attempt;
    if (jobs_.contains(attempt.job)) return tell(at::job(attempt.job), std::move(from_node));
    if (is_loaded()) tell(at::node(from_node.node), Order{attempt, order::Forget{}});
  }

  void on(Probe&, const Answer<Probe::Answer>& answer) const {
    is_loaded() ? answer(api::Done{}) : answer(not_loaded_);
  }

 private:
  /// A command on its way to many jobs, a window of them at a time.
  struct Round {
    ActOnMany act;
    Answer<Act::Answer> answer;
    Result<api::Done> result;
    size_t under_way = 0;
  };

  bool is_loaded() const { return next_id_ != 0 && pages_.empty(); }

  void on_refusal(const Refusal& refusal) override { not_loaded_ = refusal; }

  void start() override {
    enter("loading");
    load_after(0);
  }

  // No job starts before all are read: one that ran meanwhile could outdate a later page.
  void load_after(JobId after) {
    insist(at::store(), LoadUnfinished{after}, [this](LoadedJobs& page) {
      if (page.jobs.empty()) return start_loaded(page.next_id);
      load_after(page.jobs.back().id);  // First, so that the store reads meanwhile.
      for (const auto& record : page.jobs) unstarted_.add(record.id);
      pages_.push_back(encode_for_memory(page.jobs));
    });
  }

  void start_loaded(JobId next_id) {
    next_id_ = next_id;
    for (const auto id : jobs_) unstarted_.remove(id);
    for (const auto& run : unstarted_.runs) {
      for (auto id = run.begin; id < run.end; ++id) jobs_.insert(jobs_.end(), id);
    }
    start_next_page();
  }

  /// A page at a time, so that each has been stowed before the next takes its memory. Until then, a
  /// job is like one whose actor restarts.
  void start_next_page() {
    if (!pages_.empty()) {
      for (auto& record : decode<std::vector<Job>>(pages_.front())) {
        const auto id = record.id;
        if (!unstarted_.contains(id)) continue;
        adopt(job_actor(id, {Origin::stored, std::make_shared<Job>(std::move(record))}));
      }
      pages_.pop_front();
    }
    if (!pages_.empty()) {
      // An empty question, which waits behind the standings that the scheduler has yet to take.
      return ask(
          at::scheduler(), ExplainQueued{}, [this](Explanations&) { start_next_page(); },
          [this] { start_next_page(); });
    }
    unstarted_ = {};
    // One of them may have recorded its end, but not yet told the scheduler and its nodes.
    for (const auto id : std::exchange(*bequest_, {})) {
      if (id < next_id_) start_job(id, {});
    }
    enter("supervising");
  }

  void start_job(JobId id, JobSeed seed) {
    if (jobs_.insert(id).second) adopt(job_actor(id, std::move(seed)));
  }

  void start_job(Origin origin, Job record) {
    const auto id = record.id;
    start_job(id, {origin, std::make_shared<Job>(std::move(record))});
  }

  void on_child_finished(const std::string& path) override {
    const auto id = parse_number<JobId>(path.substr(path.rfind('/') + 1)).value();
    jobs_.erase(id);
    // An array may have finished just as one of its elements was requeued.
    const auto element = unfinished_elements_.lower_bound({id, 0});
    if (element != unfinished_elements_.end() && element->first == id) {
      unfinished_elements_.erase(element);
      start_job(id, {});
    }
  }

  template <class Reply>
  void pass_on(Act act, Reply answer) {
    const auto id = act.job;
    start_job(id, {Origin::revival});
    relay(at::job(id), std::move(act), std::move(answer));
  }

  void continue_round(const std::shared_ptr<Round>& round) {
    constexpr size_t window = 256;
    auto& left = *round->act.jobs;
    for (; !left.empty() && round->under_way < window; ++round->under_way) {
      const auto id = left.runs.back().end - 1;
      left.remove(id);
      pass_on({id, {}, round->act.by, round->act.command}, [this, round](Result<api::Done> result) {
        // Among many, it is no fault that the command does not apply to one.
        const auto* refusal = std::get_if<Refusal>(&result);
        if (round->act.is_single ||
            (refusal != nullptr && refusal->kind != RefusalKind::wrong_state)) {
          round->result = std::move(result);
        }
        --round->under_way;
        continue_round(round);
      });
    }
    if (round->under_way == 0) round->answer(round->result);
  }

  StatusFields status() const override {
    auto fields = Supervisor::status();
    fields["next_id"] = static_cast<int64_t>(next_id_);
    fields["watched"] = static_cast<int64_t>(watchlist_.size());
    return fields;
  }

  JobId next_id_ = 0;
  Refusal not_loaded_ = restarting();
  /// While loading. Packed, for a million records would leave the heap full of holes.
  std::deque<std::string> pages_;
  RangeSet unstarted_;
  std::set<JobId> jobs_;
  std::shared_ptr<std::set<JobId>> bequest_;
  std::set<std::pair<JobId, JobId>> unfinished_elements_;  ///< Each after its array.
  Watchlist watchlist_;
};

}  // namespace

ChildSpec jobs_actor() {
  return {at::jobs().path, "supervisor",
          [bequest = std::make_shared<std::set<JobId>>()](Birth birth) {
            return spawn<JobsActor>(std::move(birth), bequest);
          }};
}

}  // namespace troupe
