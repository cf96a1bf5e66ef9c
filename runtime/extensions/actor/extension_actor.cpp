#include "runtime/extensions/actor/extension_actor.hpp"

#include <unistd.h>

#include <deque>

#include "actors/core/spawn.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/text.hpp"
#include "runtime/extensions/guest/guest.hpp"
#include "runtime/extensions/guest/memory.hpp"
#include "runtime/extensions/guest/translation.hpp"

namespace troupe::hosting {
namespace {

using namespace std::chrono_literals;

// From the extension's thread.
struct CallEnded {
  Verdict verdict;
  Effects effects;
  TROUPE_MESSAGE(CallEnded)
};

struct GuestRequest {
  uint64_t tag = 0;
  api::Request request;
  TROUPE_MESSAGE(GuestRequest)
};

constexpr std::array<std::string_view, 5> handler_by_role{"on_event", "on_submit", "on_power",
                                                          "on_launch", "on_call"};
constexpr std::string_view call_deadline = "call";
constexpr std::string_view timer_deadline = "timer";
constexpr std::string_view save_deadline = "save";
constexpr std::string_view events_deadline = "repeat event";

/// Saving after each event would cost the cluster a sync for each.
constexpr Duration save_delay = 1s;
constexpr Duration unavailable_pause = 1s;
constexpr Duration feed_patience = 3s;
constexpr size_t most_waiting_calls = 4096;

/// Gives an extension one call at a time, and keeps its deadline, its timers and its memory.
/// Its state is the handler that runs. It never waits for the extension's code, only for a disk.
class ExtensionActor : public Actor {
 public:
  using Handle = Interface<Answers<Consult>, Takes<Reconfigured>, Takes<Retire>, Takes<CallEnded>,
                           Takes<GuestRequest>>;

  ExtensionActor(const Birth& birth, Premises premises, std::string name, ExtensionConfig config)
      : Actor{birth},
        premises_{std::move(premises)},
        name_{std::move(name)},
        config_{std::move(config)},
        is_condemned_{birth.condemned} {}

  void on(Consult& consult, const Answer<Verdict>& answer) {
    if (is_retiring_) return;
    if (consult.role && stamp_ && !stamp_->has(*consult.role))
      return answer({Ending::not_its_role});
    if (!trouble_.empty()) return answer({Ending::failed, trouble_});
    if (waiting_.size() == most_waiting_calls)
      return answer({Ending::failed, "too many calls wait for it"});
    waiting_.emplace_back(std::move(consult), answer);
    go_on();
  }

  void on(Reconfigured&) {
    if (!is_in_force()) retire();
  }

  void on(Retire&) { retire(); }

  void on(CallEnded& ended) {
    auto& [verdict, effects] = ended;
    if (verdict.ending == Ending::failed) return fail_call(verdict.cause);
    carry_out(effects);
    if (is_ending()) return;
    auto call = std::exchange(call_, std::nullopt).value();
    enter("idle");
    const bool has_remembered = !effects.state.empty();
    call.then(verdict, has_remembered);
    if (effects.has_acted && is_unsaved_) save();
    go_on();
  }

  void on(GuestRequest& message) {
    const auto give = [this, tag = message.tag](api::Response response) {
      guest_->answer(tag, std::move(response));
    };
    ask(
        desk(), RemoteCall{own_user(), std::move(message.request)},
        [give](api::Response& response) { give(std::move(response)); },
        [give] { give(restarting()); });
  }

 private:
  struct Call {
    std::string_view handler;
    std::function<void(const Verdict&, bool has_remembered)> then;
    Answer<Verdict> answer;
  };

  // ---- Life

  void start() override {
    if (!is_in_force()) return finish();
    const auto inspection = inspect_library(config_.library, ::geteuid() == 0);
    stamp_ = inspection.stamp;
    if (!inspection.fault.empty()) return switch_off(inspection.fault);
    if (is_condemned_) {
      return switch_off("it failed " + counted(tolerated_failures + 1, "time") + ", last " +
                        vitals().last_failure().cause);
    }
    publish_status();
    if (premises_.node) return begin_with(read_memory_file(memory_place()));
    insist(at::store(), LoadDocuments{memory_place()}, [this](LoadedDocuments& loaded) {
      const auto found = loaded.by_name.find(memory_place());
      begin_with(found == loaded.by_name.end() ? Memory{}
                                               : decode_memory(found->second, "the store"));
    });
  }

  void begin_with(Memory memory) {
    memory_ = std::move(memory);
    if (!follows_events() || memory_.cursor) return construct();
    fetch({}, [this](FeedPage& page) {
      memory_.cursor = page.read_to;
      save();
      construct();
    });
  }

  void construct() {
    const auto self = caf::actor_cast<Handle>(handle());
    begin_call({"constructor", [this](const Verdict& verdict, bool) {
                  if (verdict.ending != Ending::done)
                    return fail("in its constructor: " + verdict.cause);
                  if (follows_events()) follow();
                }});
    guest_.emplace(
        GuestSetup{name_, premises_.node.value_or(""), premises_.home, config_, memory_.state},
        Guest::Listener{[self](Verdict verdict, Effects effects) {
                          caf::anon_send(self, CallEnded{std::move(verdict), std::move(effects)});
                        },
                        [self](uint64_t tag, const api::Request& request) {
                          caf::anon_send(self, GuestRequest{tag, request});
                        },
                        [&environment = context().environment, path = path()](
                            bool is_warning, const std::string& text) {
                          environment.log(is_warning ? LogLevel::warning : LogLevel::info, path,
                                          text);
                        }});
  }

  bool is_in_force() const {
    const auto cluster = config();
    const auto found = cluster->extensions.find(name_);
    return found != cluster->extensions.end() && encode(found->second) == encode(config_);
  }

  void switch_off(const std::string& cause) {
    trouble_ = "it is switched off: " + cause;
    log(LogLevel::error, trouble_ + "; `troupe extension restart` switches it on");
    enter("off");
    publish_status();
  }

  void retire() {
    is_retiring_ = true;
    if (!call_) finish();
  }

  void wind_down() override {
    if (call_) call_->answer({Ending::failed, "it was stopped in " + std::string{call_->handler}});
    if (is_unsaved_) save();
    guest_.reset();
    quit();
  }

  // ---- Calls

  /// Those who wait, the timers and the events take turns, so that none starves the others.
  void go_on() {
    if (!guest_ || call_ || is_ending()) return;
    if (is_retiring_) return finish();
    constexpr std::array sources{&ExtensionActor::call_for_waiting, &ExtensionActor::call_for_timer,
                                 &ExtensionActor::call_for_event};
    for (size_t tried = 0; tried < sources.size() && !call_; ++tried) {
      (this->*sources[turn_++ % sources.size()])();
    }
  }

  void begin_call(Call call) {
    enter(call.handler);
    arm(call_deadline, config_.deadline);
    call_ = std::move(call);
  }

  void fail_call(const std::string& cause) {
    const auto failure = "in " + std::string{call_->handler} + ": " + cause;
    call_->answer({Ending::failed, "it failed " + failure});
    fail(failure);
  }

  void call_for_waiting() {
    for (; !waiting_.empty() && !call_; waiting_.pop_front()) {
      auto& consult = waiting_.front().first;
      const auto& answer = waiting_.front().second;
      if (!consult.role) answer({});
      if (!consult.role || consult.due < steady_now()) continue;
      const auto then = [this, answer](const Verdict& verdict, bool has_remembered) {
        if (!has_remembered) return answer(verdict);
        save([answer, verdict](const std::string& fault) {
          answer(fault.empty() ? verdict : Verdict{Ending::failed, fault});
        });
      };
      begin_call({handler_by_role.at(static_cast<size_t>(*consult.role)), then, answer});
      guest_->run(std::move(consult.errand));
    }
  }

  void call_for_timer() {
    const auto first =
        std::ranges::min_element(timers_, {}, [](const auto& timer) { return timer.second; });
    if (first == timers_.end()) return disarm(timer_deadline);
    if (first->second > steady_now()) {
      return arm(timer_deadline, std::chrono::ceil<Duration>(first->second - steady_now()),
                 Outlives::state);
    }
    const auto name = timers_.extract(first).key();
    begin_call({"on_timer", [this, name](const Verdict& verdict, bool) {
                  if (is_to_be_repeated(verdict))
                    timers_.emplace(name, steady_now() + unavailable_pause);
                }});
    guest_->run([name](ext::Extension& extension) { extension.on_timer(name); });
  }

  void call_for_event() {
    if (events_.empty() || are_events_paused_) return;
    const bool is_of_node = std::holds_alternative<NodeEvent>(events_.front().what);
    begin_call(
        {is_of_node ? "on_node_event" : "on_job_event", [this](const Verdict& verdict, bool) {
           are_events_paused_ = is_to_be_repeated(verdict);
           if (are_events_paused_) return arm(events_deadline, unavailable_pause, Outlives::state);
           memory_.cursor = events_.front().sequence;
           events_.pop_front();
           save_soon();
           if (events_.empty()) follow();
         }});
    guest_->run(
        [entry = events_.front()](ext::Extension& extension) { deliver(entry, extension); });
  }

  /// For a call that nobody waits for.
  bool is_to_be_repeated(const Verdict& verdict) const {
    if (verdict.ending != Ending::done) log(LogLevel::warning, verdict.cause);
    return verdict.ending == Ending::unavailable;
  }

  void carry_out(const Effects& effects) {
    for (const auto& [name, delay] : effects.timers) {
      delay ? void(timers_[name] = steady_now() + *delay) : void(timers_.erase(name));
    }
    if (timers_.size() > most_timers)
      return fail_call("it has set over " + counted(most_timers, "timer"));
    apply_changes(effects, memory_.state);
    if (!effects.state.empty()) save_soon();
    if (!effects.shown) return;
    shown_ = *effects.shown;
    publish_status();
  }

  void on_deadline(std::string_view name) override {
    if (name == call_deadline) return fail_call("it took longer than " + to_text(config_.deadline));
    if (name == save_deadline) return save();
    if (name == events_deadline) are_events_paused_ = false;
    go_on();
  }

  // ---- Events

  /// Of one that runs everywhere, only the controller's: else each event would be acted on often.
  bool follows_events() const {
    return stamp_->has(Role::events) && (!premises_.node || config_.runs_on == RunsOn::nodes);
  }

  void follow() {
    publish_status();
    fetch({.after = memory_.cursor, .patience = feed_patience}, [this](FeedPage& page) {
      if (page.entries.empty()) {
        memory_.cursor = page.read_to;  // Past the mark that a restore leaves.
        return follow();
      }
      std::ranges::move(page.entries, std::back_inserter(events_));
      go_on();
    });
  }

  void fetch(const api::FollowEvents& query, const std::function<void(FeedPage&)>& then) {
    const auto again = [=, this] { retry_later([=, this] { fetch(query, then); }); };
    ask(
        desk(), RemoteCall{own_user(), query},
        [=, this](api::Response& response) {
          const auto* refusal = std::get_if<Refusal>(&response);
          if (refusal != nullptr && refusal->kind == RefusalKind::not_found && query.after > 0U) {
            log(LogLevel::error, "it has missed events: " + refusal->message);
            return fetch({.after = 0}, then);
          }
          auto* page = std::get_if<FeedPage>(&response);
          if (page == nullptr) return again();
          reset_backoff();
          then(*page);
        },
        again);
  }

  Address<DeskHandle> desk() const {
    return premises_.has_controller ? at::controller_desk() : at::node_desk(premises_.node.value());
  }

  User own_user() const {
    return {::geteuid(), ::getegid(), std::string{extension_user_prefix} + name_};
  }

  // ---- Memory

  /// A cursor means nothing in another cluster's events.
  std::string memory_place() const {
    return premises_.node
               ? premises_.home + "/extensions/" + context().cluster.id + '/' + name_ + ".state"
               : "extension/" + name_;
  }

  void save_soon() {
    if (!std::exchange(is_unsaved_, true)) arm(save_deadline, save_delay, Outlives::state);
  }

  void save(const std::function<void(const std::string& fault)>& then = [](const std::string&) {}) {
    is_unsaved_ = false;
    disarm(save_deadline);
    const auto end_with = [this, then](const std::string& cause) {
      save_fault_ = cause.empty() ? "" : "its state cannot be saved: " + cause;
      if (!cause.empty() && !is_ending()) save_soon();
      publish_status();
      then(save_fault_);
    };
    if (premises_.node) return end_with(write_file());
    ask(
        at::store(), SaveDocument{memory_place(), encode_memory(memory_)},
        [end_with](const Result<api::Done>& result) {
          const auto* refusal = std::get_if<Refusal>(&result);
          end_with(refusal != nullptr ? refusal->message : "");
        },
        [end_with] { end_with(restarting().message); });
  }

  /// Gives the cause of a failure.
  std::string write_file() const {
    try {
      write_memory_file(memory_place(), memory_);
      return "";
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  }

  StatusFields status() const override {
    auto fields = shown_;
    fields["library"] = config_.library;
    if (stamp_) fields["roles"] = roles_text(*stamp_);
    if (memory_.cursor) fields["cursor"] = static_cast<int64_t>(*memory_.cursor);
    if (!save_fault_.empty()) fields["trouble"] = save_fault_;
    if (!trouble_.empty()) fields["trouble"] = trouble_;
    return fields;
  }

  Premises premises_;
  std::string name_;
  ExtensionConfig config_;
  bool is_condemned_;
  bool is_retiring_ = false;
  std::optional<Stamp> stamp_;
  std::string trouble_;  ///< Why it is off.
  StatusFields shown_;

  Memory memory_;
  bool is_unsaved_ = false;
  std::string save_fault_;

  std::deque<std::pair<Consult, Answer<Verdict>>> waiting_;
  std::map<std::string, SteadyTime> timers_;
  std::deque<FeedEntry> events_;
  bool are_events_paused_ = false;
  size_t turn_ = 0;
  std::optional<Call> call_;
  std::optional<Guest> guest_;
};

}  // namespace

ChildSpec extension_actor(const Premises& premises, const std::string& name,
                          const ExtensionConfig& config) {
  return {extension_at(premises.node, name).path, "extension", [=](Birth birth) {
            return spawn<ExtensionActor, caf::detached>(std::move(birth), premises, name, config);
          }};
}

}  // namespace troupe::hosting
