#include "runtime/store/actor/store_actor.hpp"

#include <algorithm>
#include <utility>

#include "actors/core/spawn.hpp"
#include "protocol/interfaces/catalogue.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view purging = "purge";
constexpr size_t largest_group = 512;
constexpr size_t page_size = 2048;
constexpr size_t ends_per_page = 256;

DependencyFact fact_for(const Dependency& term, const LoadFacts& asker, StorageReader& storage) {
  auto target = term.job;
  if (term.kind == DependencyKind::singleton) {
    const auto namesake = storage.namesake(asker.uid, asker.name, asker.job);
    if (!namesake) return {};
    target = {*namesake};
  }
  const auto job = storage.find(target);
  if (!job) return {};
  DependencyFact fact{news_of(*job)};
  if (term.kind == DependencyKind::aftercorr && job->array) {
    auto census = storage.census(job->id);
    census.unsuccessful.add(job->array->withdrawn);
    fact.elements = {*job->spec.array, std::move(census.succeeded), std::move(census.unsuccessful)};
  }
  return fact;
}

class StoreActor : public Actor {
 public:
  using Handle = StoreHandle;
  /// What outlasts the actor's restarts.
  struct Lasting {
    std::function<std::shared_ptr<Storage>()> open;
    std::optional<Duration> keeps;
    uint64_t term = 0;
  };

  StoreActor(Birth birth, std::shared_ptr<Lasting> lasting)
      : Actor{std::move(birth)}, lasting_{std::move(lasting)} {}

  void on(Commit& commit, const Answer<WriteResult>& answer) {
    if (commit.term && commit.term != lasting_->term) {
      const auto written = was_written(*commit.change);
      // Without an answer, the job asks again.
      if (!written) return;
      if (!*written) return answer({WriteStatus::stale_offer});
    }
    open_group();
    group_.emplace_back(std::move(commit.change), answer);
    if (group_.size() == largest_group) flush();
  }

  void on(SaveNode& save, const Answer<WriteResult>& answer) {
    open_group();
    nodes_.push_back(std::move(save.node));
    node_answers_.push_back(answer);
    if (node_answers_.size() == largest_group) flush();
  }

  void on(SaveNodeEvent& save, const Answer<WriteResult>& answer) {
    open_group();
    node_events_.push_back(std::move(save.event));
    node_answers_.push_back(answer);
    if (node_answers_.size() == largest_group) flush();
  }

  void on(AwaitWrite& request, const Answer<AwaitWrite::Answer>& answer) {
    const auto last = unless_away([&] { return storage_->last_sequence(); });
    if (last > request.after) return answer(api::Done{});
    // By then they have all given up.
    if (followers_.empty()) arm("drop followers", std::chrono::seconds{4}, Outlives::state);
    followers_.push_back(answer);
  }

  void on(Flush&) { flush(); }

  void on(BeginTerm&, const Answer<BeginTerm::Answer>& answer) { answer(Term{++lasting_->term}); }

  void on(LoadJob& load, const Answer<LoadJob::Answer>& answer) {
    read(answer, [&]() -> Result<Job> {
      auto job = storage_->find({load.job});
      if (job && job->version > 0) return std::move(*job);
      return Refusal{RefusalKind::not_found, "there is no job " + std::to_string(load.job)};
    });
  }

  // A payload is older than any commit that waits, so this read does not cut a group short.
  void on(LoadPayload& load, const Answer<LoadPayload::Answer>& answer) {
    guard(answer, [&] {
      auto payload = storage_->payload(load.job);
      if (!payload)
        throw StoreError{"the script of job " + std::to_string(load.job) + " is missing"};
      return LoadedPayload{std::move(payload)};
    });
  }

  void on(LoadUnfinished& load, const Answer<LoadUnfinished::Answer>& answer) {
    read(answer, [&] {
      return LoadedJobs{storage_->unfinished(load.after, page_size), storage_->next_job_id()};
    });
  }

  void on(LoadCensus& load, const Answer<LoadCensus::Answer>& answer) {
    read(answer, [&] { return storage_->census(load.array); });
  }

  void on(LoadFacts& load, const Answer<LoadFacts::Answer>& answer) {
    read(answer, [&] {
      LoadedFacts loaded;
      for (const auto& term : load.terms) loaded.facts.push_back(fact_for(term, load, *storage_));
      return loaded;
    });
  }

  void on(LoadNodes&, const Answer<LoadNodes::Answer>& answer) {
    read(answer, [&] { return LoadedNodes{storage_->nodes()}; });
  }

  // Ends that wait to be written come in a later page, so this does not cut a group short either.
  void on(LoadEnds& load, const Answer<LoadEnds::Answer>& answer) {
    guard(answer, [&] {
      if (!load.after) return LoadedEnds{.read_to = storage_->last_sequence()};
      auto page = storage_->attempt_ends(*load.after, ends_per_page);
      const bool is_full = page.ends.size() == ends_per_page;
      return LoadedEnds{std::move(page.ends), page.read_to, is_full};
    });
  }

  void on(LoadDocuments& load, const Answer<LoadDocuments::Answer>& answer) {
    guard(answer, [&] { return LoadedDocuments{storage_->documents(load.prefix)}; });
  }

  void on(SaveDocument& save, const Answer<SaveDocument::Answer>& answer) {
    const auto result = storage_->write_document(save.name, save.bytes);
    wake_followers();
    if (result.status == WriteStatus::written) return answer(api::Done{});
    answer(Refusal{RefusalKind::storage, result.cause});
  }

 private:
  void start() override {
    storage_ = lasting_->open();
    enter("serving");
    if (lasting_->keeps) arm(purging, std::min<Duration>(purge_interval(), 1min), Outlives::state);
  }

  Duration purge_interval() const { return std::clamp<Duration>(*lasting_->keeps / 24, 1s, 24h); }

  void purge() {
    // Commits get four times as long as a step took.
    constexpr int rest_per_work = 4;
    auto pause = purge_interval();
    try {
      const auto began = steady_clock();
      if (storage_->purge(now() - *lasting_->keeps, now())) {
        pause = std::max<Duration>(rest_per_work * (steady_clock() - began), 1ms);
      }
    } catch (const StoreError& error) {
      log(LogLevel::warning, "cannot purge the history: " + std::string{error.what()});
      pause = 10min;
    }
    arm(purging, pause, Outlives::state);
  }

  /// A server's absence is no reason to restart this actor.
  template <class Read>
  static auto unless_away(Read result) -> std::optional<decltype(result())> {
    try {
      return result();
    } catch (const StoreError& error) {
      if (!error.is_away) throw;
      return std::nullopt;
    }
  }

  std::optional<bool> was_written(const Change& change) {
    flush();
    const auto& job = change.jobs.front().job;
    return unless_away([&] {
      const auto stored = storage_->find({job.id});
      return stored && stored->version >= job.version;
    });
  }

  /// The flush queues behind whatever arrived during the last sync, and that is the group.
  void open_group() {
    if (group_.empty() && node_answers_.empty()) tell(at::store(), Flush{});
  }

  void flush() {
    if (group_.empty() && node_answers_.empty()) return;
    const auto began = steady_clock();
    flush_commits();
    flush_nodes();
    context().meters.count_commit(steady_clock() - began);
    wake_followers();
  }

  void wake_followers() {
    for (const auto& answer : std::exchange(followers_, {})) answer(api::Done{});
  }

  void on_deadline(std::string_view name) override { name == purging ? purge() : wake_followers(); }

  void flush_nodes() {
    if (node_answers_.empty()) return;
    const auto answers = std::exchange(node_answers_, {});
    const auto result =
        storage_->write_nodes(std::exchange(nodes_, {}), std::exchange(node_events_, {}));
    for (const auto& answer : answers) answer(result);
    ++syncs_;
    commits_ += std::ssize(answers);
    if (result.status == WriteStatus::failed) note_trouble(result.cause);
  }

  void flush_commits() {
    if (group_.empty()) return;
    const auto group = std::exchange(group_, {});
    std::vector<const Change*> changes;
    changes.reserve(group.size());
    for (const auto& member : group) changes.push_back(member.first.get());
    const auto results = storage_->write(changes);
    for (size_t i = 0; i < group.size(); ++i) group[i].second(results.at(i));
    ++syncs_;
    commits_ += std::ssize(group);
    const auto failure = std::ranges::find(results, WriteStatus::failed, &WriteResult::status);
    note_trouble(failure == results.end() ? "" : failure->cause);
  }

  void note_trouble(const std::string& trouble) {
    if (std::exchange(trouble_, trouble) == trouble) return;
    if (!trouble.empty()) log(LogLevel::error, trouble);
    enter(trouble.empty() ? "serving" : "refusing");
    publish_status();
  }

  template <class Reply, class Read>
  void read(const Reply& answer, Read result) {
    flush();
    guard(answer, result);
  }

  template <class Reply, class Read>
  static void guard(const Reply& answer, Read result) {
    try {
      answer(result());
    } catch (const StoreError& error) {
      answer(error.refusal());
    }
  }

  StatusFields status() const override {
    StatusFields fields{{"commits", commits_}, {"syncs", syncs_}};
    if (!trouble_.empty()) fields["trouble"] = trouble_;
    return fields;
  }

  std::shared_ptr<Lasting> lasting_;
  std::shared_ptr<Storage> storage_;
  std::vector<std::pair<std::shared_ptr<const Change>, Answer<WriteResult>>> group_;
  std::vector<NodeRecord> nodes_;
  std::vector<NodeEvent> node_events_;
  std::vector<Answer<WriteResult>> node_answers_;
  std::vector<Answer<AwaitWrite::Answer>> followers_;
  std::string trouble_;
  int64_t commits_ = 0;
  int64_t syncs_ = 0;
};

}  // namespace

ChildSpec store_actor(std::function<std::shared_ptr<Storage>()> open, Threading threading,
                      std::optional<Duration> keeps) {
  const auto lasting =
      std::make_shared<StoreActor::Lasting>(StoreActor::Lasting{std::move(open), keeps});
  return {at::store().path, "store", [lasting, threading](Birth birth) {
            return threading == Threading::own_thread
                       ? spawn<StoreActor, caf::detached>(std::move(birth), lasting)
                       : spawn<StoreActor>(std::move(birth), lasting);
          }};
}

}  // namespace troupe
