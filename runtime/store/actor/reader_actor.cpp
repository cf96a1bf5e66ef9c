#include "runtime/store/actor/reader_actor.hpp"

#include "actors/core/spawn.hpp"
#include "actors/job/explain.hpp"
#include "runtime/store/engine/gaps.hpp"

namespace troupe {
namespace {

struct UnknownJob : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class ReaderActor : public Actor {
 public:
  using Handle = ReaderHandle;
  using Open = std::function<std::shared_ptr<StorageReader>()>;

  ReaderActor(Birth birth, Open open) : Actor{std::move(birth)}, open_{std::move(open)} {}

  void on(FindJob& find, const Answer<FindJob::Answer>& answer) {
    read(answer, [&] {
      auto view = storage_->view(find.job);
      if (!view) throw unknown(find.job);
      const auto payload = find.with_tasks ? storage_->payload(view->job.payload_id()) : nullptr;
      if (payload) view->tasks = payload->tasks;
      return std::move(*view);
    });
  }

  void on(FindSubmission& find, const Answer<FindSubmission::Answer>& answer) {
    read(answer, [&] {
      const auto job = storage_->submitted_with(find.uid, find.key);
      if (!job) throw UnknownJob{"no job has that key"};
      return api::Accepted{*job};
    });
  }

  void on(FindJobs& find, const Answer<FindJobs::Answer>& answer) {
    read(answer,
         [&] { return find.filter.as_lines ? lines(find.filter) : storage_->list(find.filter); });
  }

  void on(FindEvents& find, const Answer<FindEvents::Answer>& answer) {
    read(answer, [&] {
      // An element without a record has no history but its array's.
      const auto job = existing(find.query.job);
      return storage_->events(job.version == 0 ? job.payload_id() : job.id, find.query.after);
    });
  }

  void on(FindFeed& find, const Answer<FindFeed::Answer>& answer) {
    read(answer, [&]() -> Result<FeedPage> {
      const auto& query = find.query;
      const auto last = storage_->last_sequence();
      if (query.after > last) {
        return Refusal{RefusalKind::invalid, "there is no event " + std::to_string(*query.after) +
                                                 " yet; the last is " + std::to_string(last)};
      }
      if (!query.after || query.limit == 0) return FeedPage{.read_to = last};
      auto page = storage_->feed(*query.after, query.limit);
      // Only now, so that no purge can come between.
      const auto purged = gaps_in(*storage_).last_purged_event;
      if (*query.after >= purged) return page;
      if (*query.after == 0) return storage_->feed(purged, query.limit);
      return Refusal{RefusalKind::not_found, "events after " + std::to_string(*query.after) +
                                                 " have been purged; the feed is whole after " +
                                                 std::to_string(purged)};
    });
  }

  void on(Resolve& resolve, const Answer<Resolve::Answer>& answer) {
    read(answer, [&]() -> Result<Dependencies> {
      for (auto& term : resolve.dependencies.terms) {
        if (term.kind == DependencyKind::singleton) continue;
        const auto job = storage_->find(term.job);
        if (!job) {
          return Refusal{RefusalKind::not_found,
                         "dependency " + to_text(term) + ": " + unknown(term.job).what() +
                             " (nor can a job depend on itself or a later one)"};
        }
        term.job = job->ref();
      }
      return std::move(resolve.dependencies);
    });
  }

 private:
  void start() override {
    storage_ = open_();
    enter("serving");
  }

  api::JobPage lines(const api::ListJobs& filter) {
    const auto timeouts = config()->timeouts;
    const auto at = now();
    api::JobPage page;
    page.next = storage_->scan(filter, [&](const api::JobView& view) {
      const auto reason = explain(view.job, {}, timeouts, at).reason;
      page.lines.push_back(line_of(view.job, reason, view.tally));
    });
    return page;
  }

  Job existing(const JobRef& ref) {
    auto job = storage_->find(ref);
    if (!job) throw unknown(ref);
    return std::move(*job);
  }

  UnknownJob unknown(const JobRef& ref) {
    const auto text = "there has never been a job " + to_text(ref);
    const auto array = ref.index ? storage_->find({ref.id}) : std::nullopt;
    if (!array) {
      const auto gaps = gaps_in(*storage_);
      const auto job = "job " + to_text(ref) + " is unknown: ";
      if (gaps.skipped_jobs.contains(ref.id)) {
        return UnknownJob{job + "the store was restored from a backup that is older than that id"};
      }
      const bool is_early = ref.id > 0 && ref.id <= gaps.last_purged_job;
      return UnknownJob{is_early ? job + "it may have been purged from the history" : text};
    }
    return UnknownJob{text + "; job " + std::to_string(ref.id) +
                      (array->spec.array
                           ? " has the indices " + to_text(*array->spec.array).substr(0, 200)
                           : " is not an array")};
  }

  template <class Reply, class Read>
  static void read(const Reply& answer, Read result) {
    try {
      answer(result());
    } catch (const UnknownJob& error) {
      answer(Refusal{RefusalKind::not_found, error.what()});
    } catch (const StoreError& error) {
      answer(error.refusal());
    }
  }

  Open open_;
  std::shared_ptr<StorageReader> storage_;
};

}  // namespace

ChildSpec reader_actor(const Address<ReaderHandle>& address,
                       std::function<std::shared_ptr<StorageReader>()> open) {
  return {address.path, "reader", [open = std::move(open)](Birth birth) {
            return spawn<ReaderActor, caf::detached>(std::move(birth), open);
          }};
}

}  // namespace troupe
