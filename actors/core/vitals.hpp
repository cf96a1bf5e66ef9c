#pragma once

#include <atomic>
#include <caf/actor.hpp>
#include <caf/actor_addr.hpp>
#include <deque>
#include <memory>
#include <mutex>

#include "protocol/records/actor_status.hpp"

namespace troupe {

/// The sums over all actors of one kind, so that nobody need visit a million to know them.
struct KindTotals {
  const std::string_view kind;
  std::atomic<int64_t> actors = 0;
  std::atomic<int64_t> mailbox = 0;
  std::atomic<uint64_t> processed = 0;
  std::atomic<uint64_t> restarts = 0;
  std::atomic<int64_t> busy_micros = 0;
};

/// What is known of the actor at a path, kept outside it: it outlasts the actor's restarts, and any
/// thread can read it while the actor is stuck. Each `clock` is the time on the actors' steady one.
class Vitals {
 public:
  /// `kind`, and each state, must be a literal.
  Vitals(std::string path, std::string_view kind);
  Vitals(std::string path, std::shared_ptr<KindTotals> totals);
  ~Vitals();

  const std::string& path() const { return path_; }
  std::string_view kind() const { return totals_->kind; }
  std::string_view state() const;
  /// Null while the actor restarts.
  caf::strong_actor_ptr actor() const;
  ActorFailure last_failure() const;
  std::vector<ActorFailure> failures() const;
  ActorSummary summary(Duration clock = {}) const;
  uint64_t rate(Duration clock) const;
  bool is_overdue(Duration clock) const;
  bool is_faulty(Duration clock) const;

  void attach(caf::actor_addr actor);
  void detach();
  void set_state(std::string_view state);
  void set_status(StatusFields status);
  void add_failure(ActorFailure failure, Duration clock);
  void count_restart();
  void count_arrival();

  void begin_message(Duration clock);
  /// `type` must be a literal.
  void name_message(const char* type) { handling_.store(type, std::memory_order_relaxed); }
  const char* message_name() const { return handling_.load(std::memory_order_relaxed); }
  /// Gives how long it took.
  Duration end_message(Duration clock);

  /// Keeps it traced until a few seconds from now, and gives the messages after that number.
  std::vector<TracedMessage> follow_trace(uint64_t after, Duration clock);
  bool is_traced() const { return is_traced_.load(std::memory_order_relaxed); }
  void trace(TracedMessage message, Duration clock);

  std::atomic<int32_t> mailbox = 0;
  std::atomic<uint32_t> restarts = 0;
  std::atomic<uint64_t> processed = 0;
  std::atomic<Duration> busy{};
  std::atomic<Duration> alarm = Duration::max();  ///< When it is next to be woken.
  std::atomic<uint32_t> children = 0;

 private:
  /// Most actors never have any of these.
  struct Rare {
    StatusFields status;
    std::vector<ActorFailure> failures;
    Duration failed_at{};
    std::optional<std::deque<TracedMessage>> trace;
    Duration traced_until{};
  };
  Rare& rare();

  /// The messages of one second, and of the one before.
  std::atomic<uint32_t> second_ = 0;
  std::atomic<uint32_t> in_second_ = 0;
  std::atomic<uint32_t> in_second_before_ = 0;
  std::atomic<const char*> handling_ = nullptr;
  std::atomic<Duration> handling_since_{};
  std::atomic<bool> is_traced_ = false;

  const std::string path_;
  const std::shared_ptr<KindTotals> totals_;
  mutable std::mutex mutex_;
  caf::actor_addr actor_;
  std::string_view state_ = "starting";
  std::unique_ptr<Rare> rare_;
};

}  // namespace troupe
