#include "actors/job/aftermath_actor.hpp"

#include <utility>

#include "actors/core/spawn.hpp"
#include "protocol/interfaces/catalogue.hpp"
#include "protocol/records/text.hpp"

namespace troupe {
namespace {

/// Exists only while the hook is set, so a new hook is not told of all history.
constexpr const char* cursor_document = "cursor/job_ended";
constexpr size_t most_hooks_running = 16;
constexpr unsigned most_tries = 3;
constexpr Duration pause_between_tries = std::chrono::seconds{1};
/// A job actor that crashes at the wrong moment sends no AttemptOver.
constexpr Duration look_again = std::chrono::seconds{10};

class AftermathActor : public Actor {
 public:
  using Handle = AftermathHandle;
  using Actor::Actor;

  void on(AttemptOver&) {
    may_have_more_ = true;
    advance();
  }
  void on(Reconfigured&) { advance(); }

 private:
  struct End {
    HookedAttempt attempt;
    bool is_running = false;
    unsigned tries = 0;
    SteadyTime not_before;
  };

  void start() override {
    enter("loading");
    insist(at::store(), LoadDocuments{cursor_document}, [this](LoadedDocuments& loaded) {
      read_to_ = saved_ = parse_number<uint64_t>(loaded.by_name[cursor_document]);
      is_reading_ = false;
      advance();
    });
  }

  void on_deadline(std::string_view) override {
    may_have_more_ = true;
    advance();
  }

  void advance() {
    if (config()->hooks.job_ended.empty()) {
      if (is_reading_) return;
      enter("idle");
      read_to_.reset();
      ends_.clear();
      return save_cursor();
    }
    enter("following");
    arm("look again", ends_.empty() ? look_again : pause_between_tries);
    run_hooks();
    save_cursor();
    if (ends_.size() <= most_hooks_running && (may_have_more_ || !read_to_)) read();
  }

  void read() {
    if (std::exchange(is_reading_, true)) return;
    may_have_more_ = false;
    insist(at::store(), LoadEnds{read_to_}, [this](LoadedEnds& page) {
      is_reading_ = false;
      read_to_ = page.read_to;
      may_have_more_ |= page.has_more;
      for (auto& [sequence, attempt] : page.ends) ends_[sequence].attempt = std::move(attempt);
      advance();
    });
  }

  void run_hooks() {
    std::set<JobId> jobs_seen;
    for (auto& [sequence, end] : ends_) {
      if (running_ == most_hooks_running) return;
      const bool is_next_of_its_job = jobs_seen.insert(end.attempt.attempt.job).second;
      if (is_next_of_its_job && !end.is_running && end.not_before <= steady_now()) run(sequence);
    }
  }

  void run(uint64_t sequence) {
    auto& end = ends_.at(sequence);
    end.is_running = true;
    ++running_;
    ask(
        at::controller_hooks(), RunHook{Hook::job_ended, end.attempt},
        [this, sequence](const HookResult& result) { on_result(sequence, result); },
        [this, sequence] { on_result(sequence, std::nullopt); },
        config()->timeouts.hook + patience);
  }

  void on_result(uint64_t sequence, const std::optional<HookResult>& result) {
    --running_;
    if (const auto found = ends_.find(sequence); found != ends_.end()) {
      auto& end = found->second;
      end.is_running = false;
      end.not_before = steady_now() + pause_between_tries;
      const bool gives_up = result && !result->fault.empty() && ++end.tries == most_tries;
      if (gives_up) {
        log(LogLevel::error, "gave up on job " + to_text(end.attempt.job) + ": " + result->fault);
      }
      if (gives_up || (result && result->fault.empty())) ends_.erase(found);
    }
    advance();
  }

  void save_cursor() {
    const auto cursor = ends_.empty() ? read_to_ : ends_.begin()->first - 1;
    if (cursor == saved_ || std::exchange(is_saving_, true)) return;
    SaveDocument request{cursor_document};
    if (cursor) request.bytes = std::to_string(*cursor);
    insist(at::store(), std::move(request), [this, cursor](api::Done&) {
      is_saving_ = false;
      saved_ = cursor;
      save_cursor();
    });
  }

  StatusFields status() const override {
    return {{"unfinished", std::ssize(ends_)},
            {"cursor", static_cast<int64_t>(saved_.value_or(0))}};
  }

  std::map<uint64_t, End> ends_;  ///< By their events' sequence numbers.
  std::optional<uint64_t> read_to_;
  std::optional<uint64_t> saved_;
  size_t running_ = 0;
  bool is_reading_ = true;
  bool is_saving_ = false;
  bool may_have_more_ = true;
};

}  // namespace

ChildSpec aftermath_actor() {
  return {at::aftermath().path, "aftermath",
          [](Birth birth) { return spawn<AftermathActor>(std::move(birth)); }};
}

}  // namespace troupe
