#include "actors/core/vitals.hpp"

#include <algorithm>
#include <caf/actor_cast.hpp>

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr auto relaxed = std::memory_order_relaxed;
constexpr Duration overdue_after = 1s;
constexpr Duration faulty_for = 5min;
constexpr Duration trace_lease = 5s;
constexpr size_t failures_kept = 8;
constexpr size_t traced_messages_kept = 4096;

uint32_t second_of(Duration clock) { return static_cast<uint32_t>(clock / 1s); }

/// For what only the actor's own thread writes.
template <class T>
void add(std::atomic<T>& sum, T amount) {
  sum.store(sum.load(relaxed) + amount, relaxed);
}

}  // namespace

Vitals::Vitals(std::string path, std::string_view kind)
    : Vitals{std::move(path), std::shared_ptr<KindTotals>{new KindTotals{kind}}} {}

Vitals::Vitals(std::string path, std::shared_ptr<KindTotals> totals)
    : path_{std::move(path)}, totals_{std::move(totals)} {}

Vitals::~Vitals() { totals_->mailbox -= mailbox; }

std::string_view Vitals::state() const {
  const std::scoped_lock lock{mutex_};
  return state_;
}

caf::strong_actor_ptr Vitals::actor() const {
  const std::scoped_lock lock{mutex_};
  return caf::actor_cast<caf::strong_actor_ptr>(actor_);
}

ActorFailure Vitals::last_failure() const {
  const auto all = failures();
  return all.empty() ? ActorFailure{} : all.back();
}

std::vector<ActorFailure> Vitals::failures() const {
  const std::scoped_lock lock{mutex_};
  return rare_ ? rare_->failures : std::vector<ActorFailure>{};
}

ActorSummary Vitals::summary(Duration clock) const {
  ActorSummary summary{.path = path_,
                       .kind = std::string{kind()},
                       .mailbox = static_cast<uint64_t>(std::max(mailbox.load(), 0)),
                       .processed = processed,
                       .restarts = restarts,
                       .rate = rate(clock),
                       .busy_seconds = busy,
                       .overdue = is_overdue(clock),
                       .faulty = is_faulty(clock),
                       .children = children};
  if (const char* type = message_name()) {
    summary.handling = type;
    summary.handling_seconds = std::max(clock - handling_since_.load(), Duration{});
  }
  const std::scoped_lock lock{mutex_};
  summary.state = state_;
  if (rare_) summary.status = rare_->status;
  return summary;
}

uint64_t Vitals::rate(Duration clock) const {
  const auto age = second_of(clock) - second_;
  if (age > 1) return 0;
  return age == 0 ? in_second_before_ : in_second_;
}

bool Vitals::is_overdue(Duration clock) const {
  const auto long_ago = clock - overdue_after;
  return alarm.load() < long_ago ||
         (message_name() != nullptr && handling_since_.load() < long_ago);
}

bool Vitals::is_faulty(Duration clock) const {
  const std::scoped_lock lock{mutex_};
  if (!rare_) return false;
  const bool has_failed = !rare_->failures.empty();
  return rare_->status.contains("trouble") ||
         (has_failed && (!actor_ || clock - rare_->failed_at < faulty_for));
}

void Vitals::attach(caf::actor_addr actor) {
  const std::scoped_lock lock{mutex_};
  actor_ = std::move(actor);
  state_ = "starting";
  totals_->mailbox -= mailbox.exchange(0);
}

void Vitals::detach() {
  const std::scoped_lock lock{mutex_};
  actor_ = nullptr;
  state_ = "down";
  alarm = Duration::max();
  if (rare_) rare_->status.clear();
}

void Vitals::set_state(std::string_view state) {
  const std::scoped_lock lock{mutex_};
  state_ = state;
}

void Vitals::set_status(StatusFields status) {
  const std::scoped_lock lock{mutex_};
  rare().status = std::move(status);
}

void Vitals::add_failure(ActorFailure failure, Duration clock) {
  const std::scoped_lock lock{mutex_};
  auto& failures = rare().failures;
  if (failures.size() == failures_kept) failures.erase(failures.begin());
  failures.push_back(std::move(failure));
  rare_->failed_at = clock;
}

void Vitals::count_restart() {
  ++restarts;
  ++totals_->restarts;
}

void Vitals::count_arrival() {
  ++mailbox;
  ++totals_->mailbox;
}

void Vitals::begin_message(Duration clock) {
  --mailbox;
  --totals_->mailbox;
  add<uint64_t>(processed, 1);
  ++totals_->processed;
  if (const auto second = second_of(clock); second != second_.load(relaxed)) {
    in_second_before_ = second == second_ + 1 ? in_second_.load() : 0;
    in_second_ = 0;
    second_ = second;
  }
  add<uint32_t>(in_second_, 1);
  handling_since_.store(clock, relaxed);
  name_message("an answer");
}

Duration Vitals::end_message(Duration clock) {
  const auto took = clock - handling_since_.load(relaxed);
  name_message(nullptr);
  add(busy, took);
  totals_->busy_micros += took.count();
  return took;
}

std::vector<TracedMessage> Vitals::follow_trace(uint64_t after, Duration clock) {
  const std::scoped_lock lock{mutex_};
  auto& trace = rare().trace;
  if (!trace || clock > rare_->traced_until) trace.emplace();
  rare_->traced_until = clock + trace_lease;
  is_traced_ = true;
  return {std::ranges::upper_bound(*trace, after, {}, &TracedMessage::number), trace->end()};
}

void Vitals::trace(TracedMessage message, Duration clock) {
  const std::scoped_lock lock{mutex_};
  auto& trace = rare().trace;
  if (!trace || clock > rare_->traced_until) {
    is_traced_ = false;
    return trace.reset();
  }
  if (trace->size() == traced_messages_kept) trace->pop_front();
  message.state = state_;
  trace->push_back(std::move(message));
}

Vitals::Rare& Vitals::rare() {
  if (!rare_) rare_ = std::make_unique<Rare>();
  return *rare_;
}

}  // namespace troupe
