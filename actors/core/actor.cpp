#include "actors/core/actor.hpp"

#include <algorithm>
#include <utility>

#include <caf/actor_system.hpp>

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr auto alarm_type = caf::atom("deadline");
constexpr std::string_view retry_deadline = "retry";
constexpr size_t remembered_messages = 8;

}  // namespace

Actor::Actor(Birth birth)
    : self_{*birth.self}, context_{*birth.context}, vitals_{std::move(birth.vitals)} {}

Actor::~Actor() { vitals_->detach(); }

void Actor::begin() {
  try {
    start();
  } catch (const std::exception& error) {
    fail(error.what());
  }
}

caf::invoke_message_result Actor::consume(caf::mailbox_element& message) {
  vitals_->begin_message(steady_clock());
  fired_ = {};
  const auto result = handle_message(message);
  const char* type = vitals_->message_name();
  const auto clock = steady_clock();
  const auto took = vitals_->end_message(clock);
  if (vitals_->is_traced()) {
    const auto name = fired_.empty() ? type : (type + std::string{": "}).append(fired_);
    vitals_->trace({vitals_->processed, now() - took, name, took}, clock);
  }
  return result;
}

// Exceptions are caught here rather than by CAF, which would end the actor at once: a supervisor
// must first stop its children.
caf::invoke_message_result Actor::handle_message(caf::mailbox_element& message) {
  try {
    if (consume_system_message(message)) return caf::invoke_message_result::consumed;
    if (!is_ending()) return self_.caf::scheduled_actor::consume(message);
  } catch (const std::exception& error) {
    fail(error.what());
  }
  if (message.mid.is_request() && !message.mid.is_answered()) {
    caf::response_promise{self_.ctrl(), message}.deliver(
        caf::make_error(caf::sec::request_receiver_down));
  }
  return caf::invoke_message_result::dropped;
}

bool Actor::consume_system_message(caf::mailbox_element& message) {
  auto& content = message.content();
  if (message.mid.is_response()) {
    take_answer(message);
  } else if (content.match_elements<caf::timeout_msg>()) {
    vitals_->name_message("a deadline");
    on_alarm();
  } else if (content.match_elements<caf::down_msg>()) {
    vitals_->name_message("another actor's end");
    on_down(content.get_as<caf::down_msg>(0));
  } else if (content.match_elements<caf::exit_msg>()) {
    vitals_->name_message("an order to stop");
    end(caf::exit_reason::user_shutdown);
  } else {
    // CAF would end an actor that gets a stray error.
    return content.match_elements<caf::error>();
  }
  return true;
}

void Actor::note(std::string_view message_name) {
  vitals_->name_message(message_name.data());
  if (last_messages_.size() == remembered_messages) last_messages_.erase(last_messages_.begin());
  last_messages_.push_back(message_name);
}

void Actor::rest() {
  last_messages_ = std::vector<std::string_view>{};
  deadlines_.shrink_to_fit();
  if (!deadlines_.empty() || !requests_.empty() || alarm_ == SteadyTime::max()) return;
  alarm_ = SteadyTime::max();
  vitals_->alarm = Duration::max();
  self_.clock().cancel_ordinary_timeout(&self_, alarm_type);
}

ActorDetail Actor::describe() const {
  ActorDetail detail{.summary = vitals_->summary(steady_clock()),
                     .answered = true,
                     .last_failure = vitals_->last_failure().cause,
                     .last_messages = {last_messages_.begin(), last_messages_.end()},
                     .failures = vitals_->failures()};
  detail.summary.handling.reset();
  detail.summary.status = status();
  for (const auto& deadline : deadlines_) {
    detail.deadlines.push_back({std::string{deadline.name},
                                std::chrono::duration_cast<Duration>(deadline.due - steady_now())});
  }
  return detail;
}

void Actor::crash() { fail("crashed on request", true); }

void Actor::finish() { end(caf::error{}); }

void Actor::fail(std::string cause, bool is_drill) {
  log(is_drill ? LogLevel::warning : LogLevel::error, "failed: " + cause);
  vitals_->add_failure({now(), std::move(cause), is_drill}, steady_clock());
  end(caf::sec::runtime_error);
}

void Actor::end(caf::error reason) {
  if (is_ending()) return;
  ending_ = std::move(reason);
  deadlines_.clear();
  enter("stopping");
  wind_down();
}

void Actor::quit() { self_.quit(ending_.value_or(caf::error{})); }

void Actor::enter(std::string_view state) {
  if (state == state_) return;
  state_ = state;
  vitals_->set_state(state);
  std::erase_if(deadlines_, [](const auto& armed) { return armed.outlives == Outlives::nothing; });
}

void Actor::arm(std::string_view name, Duration delay, Outlives outlives) {
  disarm(name);
  wake_by(deadlines_.emplace_back(Deadline{name, steady_now() + delay, outlives}).due);
}

void Actor::disarm(std::string_view name) {
  std::erase_if(deadlines_, [&](const auto& armed) { return armed.name == name; });
}

// One CAF timeout serves all deadlines and requests. Each of CAF's own would wake its clock's
// thread, and stay in memory long after the answer. The alarm dies with the actor, and is only ever
// moved forward: one that finds nothing due costs less than moving it each time.
void Actor::wake_by(SteadyTime due) {
  if (due >= alarm_) return;
  alarm_ = due;
  vitals_->alarm = std::chrono::ceil<Duration>(alarm_.time_since_epoch());
  self_.clock().set_ordinary_timeout(alarm_, &self_, alarm_type, 0);
}

void Actor::set_alarm() {
  auto earliest = SteadyTime::max();
  for (const auto& deadline : deadlines_) earliest = std::min(earliest, deadline.due);
  for (const auto& entry : requests_) earliest = std::min(earliest, entry.second.due);
  wake_by(earliest);
}

void Actor::on_alarm() {
  // An answer that came in time for a later request may still be behind this alarm in the mailbox.
  const auto rung_for = std::min(std::exchange(alarm_, SteadyTime::max()), steady_now());
  vitals_->alarm = Duration::max();
  std::vector<OnAnswer> late;
  for (auto request = requests_.begin(); request != requests_.end();) {
    const bool is_late = request->second.due <= rung_for;
    if (is_late) late.push_back(std::move(request->second.on_answer));
    request = is_late ? requests_.erase(request) : std::next(request);
  }
  if (!late.empty()) {
    set_alarm();
    for (const auto& on_answer : late) {
      if (!is_ending()) on_answer(nullptr);
    }
    return;
  }
  const auto earliest = std::ranges::min_element(deadlines_, {}, &Deadline::due);
  if (earliest == deadlines_.end() || earliest->due > steady_now()) return set_alarm();
  const auto name = fired_ = earliest->name;
  deadlines_.erase(earliest);
  set_alarm();
  fire(name);
}

void Actor::fire(std::string_view deadline) {
  if (deadline != retry_deadline) return on_deadline(deadline);
  for (const auto& action : std::exchange(to_retry_, {})) {
    if (!is_ending()) action();
  }
}

void Actor::retry_later(std::function<void()> action) {
  if (to_retry_.empty()) arm(retry_deadline, backoff(10ms, retries_++, 1s), Outlives::state);
  to_retry_.push_back(std::move(action));
}

void Actor::request(const caf::strong_actor_ptr& to, caf::message message, Duration wait,
                    const std::type_info& answer_type, OnAnswer on_answer) {
  const auto id = self_.new_request_id(caf::message_priority::normal);
  const auto due = steady_now() + wait;
  requests_.emplace(id.request_id().integer_value(),
                    Request{due, &answer_type, std::move(on_answer)});
  if (!to) {
    return self_.eq_impl(id.response_id(), nullptr, self_.context(),
                         caf::make_error(caf::sec::request_receiver_down));
  }
  to->enqueue(self_.ctrl(), id, std::move(message), self_.context());
  wake_by(due);
}

void Actor::take_answer(caf::mailbox_element& message) {
  const auto request = requests_.extract(message.mid.request_id().integer_value());
  if (!request || is_ending()) return;
  const auto* type = detail::type_of(message.content());
  const bool is_answer = type != nullptr && *type == *request.mapped().answer_type;
  request.mapped().on_answer(is_answer ? &message.content() : nullptr);
}

void Actor::log(LogLevel level, std::string_view text) const {
  context_.environment.log(level, path(), text);
}

Refusal Actor::restarting() {
  return {RefusalKind::unavailable, "a part of the daemon is starting or restarting"};
}

}  // namespace troupe
