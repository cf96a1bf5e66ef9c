#pragma once

#include <caf/scheduled_actor.hpp>
#include <caf/send.hpp>

#include "actors/core/answer.hpp"
#include "actors/core/context.hpp"
#include "actors/core/dispatch.hpp"
#include "protocol/records/refusal.hpp"

namespace troupe {

/// What a supervisor hands to a child that it starts.
struct Birth {
  Context* context = nullptr;
  std::shared_ptr<Vitals> vitals;
  caf::actor_system* system = nullptr;
  /// It has failed too often, and should give up its work rather than try again.
  bool condemned = false;
  caf::scheduled_actor* self = nullptr;  ///< Set by `spawn`.
};

/// The base of every actor's behaviour: a path, counters, a state with deadlines, and messaging by
/// address. A subclass names its `Handle` and has an `on` for each message; see spawn.hpp.
/// It is destroyed when the actor ends, so the handles that it holds can form no lasting cycle.
class Actor {
 public:
  explicit Actor(Birth birth);
  virtual ~Actor();
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;

  // For the CAF actor that hosts this one.
  void begin();
  caf::invoke_message_result consume(caf::mailbox_element& message);
  /// `message_name` must be a whole literal.
  void note(std::string_view message_name);
  ActorDetail describe() const;
  void crash();

 protected:
  using SteadyTime = caf::actor_clock::time_point;
  enum class Outlives { nothing, state };

  /// How long `ask` waits. An answer comes far sooner unless its actor is stuck.
  static constexpr Duration patience = std::chrono::seconds{20};

  virtual void start() {}
  virtual void on_deadline(std::string_view /*name*/) {}
  /// A monitored actor has ended.
  virtual void on_down(const caf::down_msg& /*down*/) {}
  /// `insist` has been refused, and will try again.
  virtual void on_refusal(const Refusal& refusal) { log(LogLevel::error, refusal.message); }
  /// No more messages will be handled. Must lead to `quit`.
  virtual void wind_down() { quit(); }
  virtual StatusFields status() const { return {}; }

  /// Ends this actor as one whose work is done.
  void finish();
  /// Ends this actor, for its supervisor to restart. An escaping exception does the same.
  void fail(std::string cause, bool is_drill = false);
  void quit();
  bool is_ending() const { return ending_.has_value(); }

  /// Names the present state by a literal. Leaving a state disarms its deadlines.
  void enter(std::string_view state);
  /// Calls `on_deadline(name)` after `delay`, replacing any deadline of that name.
  void arm(std::string_view name, Duration delay, Outlives outlives = Outlives::nothing);
  void disarm(std::string_view name);
  /// Shows `status()` in listings, which ask no actor.
  void publish_status() { vitals_->set_status(status()); }
  /// For a long wait among a million others: gives up its last messages and all spare memory.
  void rest();

  caf::scheduled_actor& self() const { return self_; }
  caf::actor handle() const { return caf::actor_cast<caf::actor>(self_.ctrl()); }
  Context& context() const { return context_; }
  std::shared_ptr<const ClusterConfig> config() const { return context_.config.get(); }
  const std::string& path() const { return vitals_->path(); }
  bool is_restart() const { return vitals_->restarts > 0; }
  Vitals& vitals() const { return *vitals_; }
  Instant now() const { return context_.environment.now(); }
  SteadyTime steady_now() const { return self_.clock().now(); }
  /// The same, as the time since some start.
  Duration steady_clock() const {
    return std::chrono::floor<Duration>(steady_now().time_since_epoch());
  }
  void log(LogLevel level, std::string_view text) const;

  /// Drops the message if the actor is restarting: each actor catches up by itself when it starts.
  template <class Handle, class M>
  void tell(const Address<Handle>& to, M message) const {
    tell(context_.directory.find(to), std::move(message));
  }
  template <class... Signatures, class M>
  void tell(const caf::typed_actor<Signatures...>& to, M message) const {
    if (to) caf::anon_send(to, std::move(message));
  }

  /// Calls exactly one of `then(answer)` and `otherwise()`, unless this actor ends first.
  template <class Handle, class M, class Then, class Otherwise>
  void ask(const Address<Handle>& to, M message, Then then, Otherwise otherwise,
           Duration wait = patience) {
    ask(context_.directory.find(to), std::move(message), std::move(then), std::move(otherwise),
        wait);
  }
  template <class... Signatures, class M, class Then, class Otherwise>
  void ask(const caf::typed_actor<Signatures...>& to, M message, Then then, Otherwise otherwise,
           Duration wait = patience) {
    static_assert((std::is_same_v<Answers<M>, Signatures> || ...), "not in its interface");
    request(caf::actor_cast<caf::strong_actor_ptr>(to), caf::make_message(std::move(message)), wait,
            typeid(typename M::Answer),
            [then = std::move(then),
             otherwise = std::move(otherwise)](caf::type_erased_tuple* answer) mutable {
              if (answer == nullptr) return void(otherwise());
              detail::use_content<typename M::Answer>(*answer, then);
            });
  }

  /// Asks for a Result and gives it, or a refusal that invites another try, to `answer`.
  template <class To, class M, class Reply>
  void relay(const To& to, M message, Reply answer) {
    ask(
        to, std::move(message),
        [answer](typename M::Answer& result) {
          std::visit([&](auto& held) { answer(std::move(held)); }, result);
        },
        [answer] { answer(restarting()); });
  }

  /// For what an actor cannot go on without: asks for a Result until it holds a value.
  template <class Handle, class M, class Then>
  void insist(Address<Handle> to, M message, Then then) {
    const auto again = [=, this] { retry_later([=, this] { insist(to, message, then); }); };
    ask(
        to, message,
        [=, this](typename M::Answer& result) mutable {
          if (const auto* refusal = std::get_if<Refusal>(&result)) {
            on_refusal(*refusal);
            return again();
          }
          retries_ = 0;
          then(std::get<0>(result));
        },
        again);
  }

  /// Runs `action` after a pause that grows with each call, until `reset_backoff`.
  void retry_later(std::function<void()> action);
  void reset_backoff() { retries_ = 0; }

  static Refusal restarting();

 private:
  struct Deadline {
    std::string_view name;
    SteadyTime due;
    Outlives outlives;
  };

  /// Given null if there is no answer.
  using OnAnswer = std::function<void(caf::type_erased_tuple*)>;
  struct Request {
    SteadyTime due;
    const std::type_info* answer_type;
    OnAnswer on_answer;
  };

  void request(const caf::strong_actor_ptr& to, caf::message message, Duration wait,
               const std::type_info& answer_type, OnAnswer on_answer);
  void take_answer(caf::mailbox_element& message);
  caf::invoke_message_result handle_message(caf::mailbox_element& message);
  bool consume_system_message(caf::mailbox_element& message);
  void end(caf::error reason);
  void on_alarm();
  void fire(std::string_view deadline);
  void set_alarm();
  void wake_by(SteadyTime due);

  caf::scheduled_actor& self_;
  Context& context_;
  std::shared_ptr<Vitals> vitals_;
  std::string_view state_;
  std::string_view fired_;  ///< The deadline that the present message has brought.
  std::vector<Deadline> deadlines_;
  std::map<uint64_t, Request> requests_;  ///< By CAF's id.
  SteadyTime alarm_ = SteadyTime::max();
  std::vector<std::string_view> last_messages_;
  std::vector<std::function<void()>> to_retry_;
  unsigned retries_ = 0;
  std::optional<caf::error> ending_;
};

}  // namespace troupe
