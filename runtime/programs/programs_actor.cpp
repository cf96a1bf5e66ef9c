#include "runtime/programs/programs_actor.hpp"

#include "actors/core/spawn.hpp"
#include "protocol/interfaces/catalogue.hpp"
#include "protocol/records/text.hpp"
#include "runtime/programs/calls.hpp"
#include "runtime/programs/program_runner.hpp"
#include "runtime/programs/submit_hook.hpp"
#include "runtime/programs/token_files.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

/// From the runner's thread.
struct ProgramEnded {
  uint64_t tag = 0;
  ProgramEnd end;
  TROUPE_MESSAGE(ProgramEnded)
};

constexpr std::string_view token_expiry = "token expiry";
/// How much longer than its boot a token lives.
constexpr Duration token_margin = 1min;
/// How long a boot waits for an authority that is restarting.
constexpr Duration token_patience = 5s;

class ProgramsActor : public Actor {
 public:
  using Handle = Interface<Answers<RunHook>, Takes<KillHook>, Answers<Vet>, Answers<SwitchPower>,
                           Takes<ProgramEnded>>;

  /// `node` is empty on the controller.
  ProgramsActor(Birth birth, const ProgramSettings& settings, const std::string& node)
      : Actor{std::move(birth)},
        shepherd_{settings.shepherd},
        calls_{settings.home, settings.shepherd, node},
        tokens_{settings.home},
        may_act_{settings.may_act},
        is_controller_{node.empty()} {}

  void on(RunHook& message, const Answer<HookResult>& answer) {
    const HookKey key{message.hook, message.attempt ? message.attempt->attempt : AttemptId{}};
    // An actor that has restarted asks again, and the hook must not run twice at once.
    if (const auto same = hooks_.find(key); same != hooks_.end()) {
      return same->second.answers->push_back(answer);
    }
    auto call = calls_.hook(*config(), message.hook, message.attempt);
    if (!is_set(call)) return answer({});
    auto subject = call.role;
    if (const auto& hooked = message.attempt) subject += " of job " + to_text(hooked->job);
    const auto answers = std::make_shared<HookAnswers>(1, answer);
    const auto tag = run(std::move(call), subject, [this, key, answers](const Finished& finished) {
      const auto entry = hooks_.find(key);
      if (entry != hooks_.end() && entry->second.answers == answers) hooks_.erase(entry);
      for (const auto& owed : *answers) owed({finished.fault});
    });
    hooks_[key] = {tag, answers};
  }

  void on(KillHook& message) {
    if (const auto hook = hooks_.extract({message.hook, message.attempt})) {
      runner_->stop(hook.mapped().tag);
    }
  }

  void on(Vet& vet, const Answer<Vet::Answer>& answer) {
    const auto settings = config();
    if (settings->hooks.submit.empty()) return answer(Vetted{vet.request->spec});
    auto call = calls_.submit_hook(*settings, vet.owner);
    hand_over_job(call, vet.owner, *vet.request);
    const auto timeout = call.commission.timeout;
    run(std::move(call), "submit hook for " + printable(vet.owner.name),
        [this, vet, answer, timeout](const Finished& finished) {
          auto ruling = ruling_of(finished.end, timeout, vet.owner, *vet.request);
          if (auto* spec = std::get_if<JobSpec>(&ruling.spec)) {
            return answer(Vetted{std::move(*spec), std::move(ruling.warnings)});
          }
          auto& refusal = std::get<Refusal>(ruling.spec);
          if (ruling.hook_is_broken) log(LogLevel::error, refusal.message);
          answer(std::move(refusal));
        });
  }

  void on(SwitchPower& message, const Answer<HookResult>& answer) {
    const auto settings = config();
    const auto pool = settings->power.find(message.pool);
    if (pool == settings->power.end()) {
      return answer({"the configuration has no [power." + printable(message.pool) + "] any more"});
    }
    auto call = calls_.power(message.pool, pool->second, message.action, message.nodes);
    if (!is_set(call)) return answer({});
    if (message.action != PowerAction::resume) return switch_power(std::move(call), answer);
    const auto lifetime = call.commission.timeout + token_margin;
    fetch_token(std::make_shared<Boot>(
        Boot{std::move(call), {std::move(message.nodes), lifetime}, answer, steady_now()}));
  }

  void on(ProgramEnded& message) {
    auto entry = runs_.extract(message.tag);
    if (!entry) return;
    publish_status();
    const auto& run = entry.mapped();
    const Finished finished{message.end, fault_of(run.role, message.end, run.timeout)};
    const auto level = finished.fault.empty() ? LogLevel::info : LogLevel::warning;
    for (const auto& line : log_lines(run.subject, message.end)) log(level, line);
    message.end.has_passed() ? log(LogLevel::debug, run.subject + " passed")
                             : log(level, run.subject + ": " + finished.fault);
    run.then(finished);
  }

 private:
  struct Finished {
    const ProgramEnd& end;
    std::string fault;
  };
  using Then = std::function<void(const Finished&)>;

  struct Run {
    std::string role;
    std::string subject;
    Duration timeout;
    Then then;
  };

  using HookKey = std::pair<Hook, AttemptId>;
  using HookAnswers = std::vector<Answer<HookResult>>;
  struct RunningHook {
    uint64_t tag = 0;
    std::shared_ptr<HookAnswers> answers;
  };

  /// A call of a resume program that still lacks its token.
  struct Boot {
    ProgramCall call;
    api::IssueToken token;
    Answer<HookResult> answer;
    SteadyTime asked_at;
  };

  void start() override {
    runner_.emplace(shepherd_,
                    [self = caf::actor_cast<Handle>(handle())](uint64_t tag, ProgramEnd end) {
                      caf::anon_send(self, ProgramEnded{tag, std::move(end)});
                    });
    enter("serving");
    publish_status();
    if (is_controller_) remove_expired_tokens();
  }

  uint64_t run(ProgramCall call, std::string subject, Then then) {
    runs_[++last_tag_] = {call.role, std::move(subject), call.commission.timeout, std::move(then)};
    if (may_act_()) runner_->start(last_tag_, std::move(call));
    publish_status();
    return last_tag_;
  }

  void switch_power(ProgramCall call, const Answer<HookResult>& answer) {
    auto subject = call.role + " for " + call.commission.invocation.words.back();
    log(LogLevel::info, "running the " + subject);
    run(std::move(call), std::move(subject),
        [answer](const Finished& finished) { answer({finished.fault}); });
  }

  void fetch_token(const std::shared_ptr<Boot>& boot) {
    const auto limit = std::min(token_patience, boot->call.commission.timeout);
    const auto refused = [this, boot, limit](const Refusal& refusal) {
      if (refusal.kind == RefusalKind::unavailable && steady_now() < boot->asked_at + limit) {
        return retry_later([this, boot] { fetch_token(boot); });
      }
      boot->answer({"the resume program was not started, for want of a token: " + refusal.message});
    };
    const auto answered = [this, boot, refused](NewToken::Answer& result) {
      const auto* token = std::get_if<api::Token>(&result);
      if (token == nullptr) return refused(std::get<Refusal>(result));
      reset_backoff();
      try {
        auto& call = boot->call;
        call.variables["TROUPE_TOKEN_FILE"] = tokens_.write(token->text, token->expires_at);
        call.variables["SLURM_RESUME_FILE"] =
            tokens_.write(slurm_resume_file(call), token->expires_at);
      } catch (const std::runtime_error& error) {
        return refused({RefusalKind::storage, error.what()});
      }
      remove_expired_tokens();
      // In whole seconds, so that a fault names the timeout as the file has it.
      boot->call.commission.timeout -=
          std::chrono::floor<std::chrono::seconds>(steady_now() - boot->asked_at);
      switch_power(std::move(boot->call), boot->answer);
    };
    const auto silent = [refused] {
      refused({RefusalKind::unavailable,
               "the authority does not answer; it runs on a controller that has --listen"});
    };
    ask(at::authority(), NewToken{boot->token}, answered, silent, limit);
  }

  void remove_expired_tokens() {
    if (const auto next = tokens_.remove_expired(now())) arm(token_expiry, *next - now());
  }

  void on_deadline(std::string_view /*name*/) override { remove_expired_tokens(); }

  StatusFields status() const override { return {{"programs", std::ssize(runs_)}}; }

  std::string shepherd_;
  ProgramCalls calls_;
  TokenFiles tokens_;
  std::function<bool()> may_act_;
  bool is_controller_;
  std::map<uint64_t, Run> runs_;
  std::map<HookKey, RunningHook> hooks_;
  uint64_t last_tag_ = 0;
  std::optional<ProgramRunner> runner_;  ///< Last, so that programs die before their askers hear.
};

ChildSpec programs_at(std::string path, std::string_view kind, const ProgramSettings& settings,
                      const std::string& node) {
  return {std::move(path), kind, [settings, node](Birth birth) {
            return spawn<ProgramsActor>(std::move(birth), settings, node);
          }};
}

}  // namespace

ChildSpec controller_programs(const ProgramSettings& settings) {
  return programs_at(at::controller_hooks().path, "programs", settings, "");
}

ChildSpec node_hooks(const std::string& node, const ProgramSettings& settings) {
  return programs_at(at::hooks(node).path, "hooks", settings, node);
}

}  // namespace troupe
