#include "runtime/extensions/actor/extensions_actor.hpp"

#include "actors/core/spawn.hpp"
#include "protocol/records/text.hpp"
#include "runtime/extensions/actor/extension_actor.hpp"
#include "runtime/extensions/guest/translation.hpp"

namespace troupe::hosting {
namespace {

constexpr size_t most_reply_bytes = size_t{1} << 20;
constexpr size_t most_warnings = 20;

bool runs_at(const ExtensionConfig& extension, const std::optional<std::string>& node) {
  return extension.runs_on != (node ? RunsOn::controller : RunsOn::nodes);
}

/// One that is restarting, or whose library is missing, shows no roles.
bool may_filter(const Context& context, const std::string& name, const ExtensionConfig& extension) {
  if (!runs_at(extension, {})) return false;
  const auto vitals = context.directory.vitals(extension_at({}, name).path);
  if (!vitals) return true;
  const auto status = vitals->summary().status;
  const auto roles = status.find("roles");
  return roles == status.end() ||
         std::get<std::string>(roles->second).find("filter") != std::string::npos;
}

std::string about(const std::string& name, const std::string& cause) {
  return "extension " + name + ": " + cause;
}

class ExtensionsActor : public Supervisor {
 public:
  using Handle = ExtensionsHandle;

  ExtensionsActor(Birth birth, Premises premises)
      : Supervisor{std::move(birth),
                   {.excess = RestartPolicy::Excess::condemn,
                    .intensity = tolerated_failures,
                    .period = failure_period,
                    .first_backoff = std::chrono::milliseconds{20}}},
        premises_{std::move(premises)} {}

  void on(Reconfigured&) {
    for (const auto& path : paths_) tell(Address<ExtensionHandle>{path}, Reconfigured{});
    adopt_missing();
  }

  void on(Probe&, const Answer<Probe::Answer>& answer) {
    const auto troubles = std::make_shared<std::vector<std::string>>();
    const auto owed = std::make_shared<size_t>(0);
    const auto cluster = config();
    for (const auto& entry : cluster->extensions) {
      if (!runs_at(entry.second, premises_.node)) continue;
      ++*owed;
      consult(entry.first, {.due = users_due()}, [=, name = entry.first](const Verdict& verdict) {
        if (verdict.ending != Ending::done) troubles->push_back(about(name, verdict.cause));
        if (--*owed == 0) answer(api::Done{join(*troubles, "; ")});
      });
    }
    if (*owed == 0) answer(api::Done{});
  }

  void on(Filter& filter, const Answer<Filter::Answer>& answer) {
    filter_from("", std::make_shared<Filtering>(Filtering{filter.job.owner, *filter.job.request,
                                                          filter.is_update, users_due(), answer}));
  }

  void on(SwitchPower& message, const Answer<HookResult>& answer) {
    const auto cluster = config();
    const auto pool = cluster->power.find(message.pool);
    const auto name = pool == cluster->power.end() ? "" : pool->second.provider;
    const ext::PowerRequest request{static_cast<ext::PowerAction>(message.action), message.pool,
                                    message.nodes};
    consult(name, {Role::power, [request](ext::Extension& it) { it.on_power(request); }, whenever},
            [this, name, answer](const Verdict& verdict) {
              if (verdict.ending == Ending::done) return answer({});
              const bool is_miscast = verdict.ending == Ending::not_its_role;
              const auto fault = about(name, is_miscast ? "it has no on_power" : verdict.cause);
              log(LogLevel::warning, fault);
              answer({fault});
            });
  }

  void on(Wrap& wrap, const Answer<Wrapped>& answer) {
    const auto launch = std::make_shared<LaunchSpec>(*wrap.launch);
    if (launch->spec.executor == group_executor) {
      const auto payload = std::make_shared<Payload>(*launch->payload);
      launch->payload = payload;
      return drive_from(0, launch, payload, answer);
    }
    ask_for_wrapper(launch->spec.executor, *launch, nullptr, answer, [=](ext::Words& words) {
      launch->wrapper = std::move(words);
      answer({launch});
    });
  }

  void on(OnBehalf<api::CallExtension>& message,
          const Answer<Result<api::ExtensionReply>>& answer) {
    const auto& request = message.request;
    if (request.name.empty()) return restart(request.arguments, message.is_admin, answer);
    if (auto refusal = refuse_stranger(request.name)) return answer(std::move(*refusal));
    const ext::Call call{message.user.name, message.user.uid, message.is_admin, request.arguments};
    const auto reply = std::make_shared<ext::Reply>();
    const auto errand = [call, reply](ext::Extension& it) {
      *reply = it.on_call(call);
      if (reply->text.size() <= most_reply_bytes) return;
      throw ext::Refusal{"its reply has more than " + size_text(most_reply_bytes)};
    };
    consult(request.name, {Role::calls, errand, users_due()},
            [name = request.name, reply, answer](const Verdict& verdict) {
              if (verdict.ending == Ending::done)
                return answer(api::ExtensionReply{reply->text, reply->exit_code});
              answer(refusal_for(name, verdict));
            });
  }

 private:
  using Then = std::function<void(const Verdict&)>;
  static constexpr SteadyTime whenever = SteadyTime::max();

  struct Filtering {
    User owner;
    api::Submit request;
    bool is_update;
    SteadyTime due;
    Answer<Filter::Answer> answer;
    std::vector<std::string> warnings;
  };

  void start() override {
    enter("supervising");
    adopt_missing();
  }

  void on_child_finished(const std::string& path) override {
    paths_.erase(path);
    adopt_missing();
  }

  void adopt_missing() {
    const auto cluster = config();
    for (const auto& [name, extension] : cluster->extensions) {
      if (runs_at(extension, premises_.node) &&
          paths_.insert(extension_at(premises_.node, name).path).second) {
        adopt(extension_actor(premises_, name, extension));
      }
    }
    publish_status();
  }

  SteadyTime users_due() const { return steady_now() + users_wait_for_extensions; }

  std::optional<Refusal> refuse_stranger(const std::string& name) const {
    const auto cluster = config();
    const auto found = cluster->extensions.find(name);
    if (found == cluster->extensions.end()) {
      return Refusal{RefusalKind::not_found,
                     "there is no extension '" + tamed(name) + "'; see `troupe extensions`"};
    }
    if (runs_at(found->second, premises_.node)) return std::nullopt;
    return Refusal{RefusalKind::not_found,
                   about(name, premises_.node ? "it runs only on the controller; leave out --node"
                                              : "it runs only on nodes; name one with --node")};
  }

  /// Never `unavailable`, which would have the client ask again.
  static Refusal refusal_for(const std::string& name, const Verdict& verdict) {
    if (verdict.ending == Ending::not_its_role)
      return {RefusalKind::invalid, about(name, "it takes no calls")};
    return {verdict.ending == Ending::refused ? RefusalKind::forbidden : RefusalKind::wrong_state,
            about(name, verdict.cause)};
  }

  /// Calls `then` by the extension's deadline, or by `question.due` if that is sooner.
  void consult(const std::string& name, Consult question, const Then& then) {
    const auto cluster = config();
    const auto found = cluster->extensions.find(name);
    const auto asked_at = steady_now();
    if (found == cluster->extensions.end() || !runs_at(found->second, premises_.node)) {
      return then({Ending::failed, "it is not configured here"});
    }
    question.due = std::min(question.due, asked_at + found->second.deadline);
    keep_asking(extension_at(premises_.node, name), question, asked_at, then);
  }

  /// So a call outlasts a restart that another has caused.
  void keep_asking(const Address<ExtensionHandle>& extension, const Consult& question,
                   SteadyTime asked_at, const Then& then) {
    const auto left = std::chrono::ceil<Duration>(question.due - steady_now());
    if (left <= Duration::zero()) {
      const auto allowed = std::chrono::round<std::chrono::milliseconds>(question.due - asked_at);
      return then(
          {Ending::failed, "it did not answer within " + to_text(std::max<Duration>(allowed, {}))});
    }
    const auto again = [=, this] { keep_asking(extension, question, asked_at, then); };
    ask(
        extension, question, [then](const Verdict& verdict) { then(verdict); },
        [this, again, due = question.due] {
          reset_backoff();
          steady_now() < due ? retry_later(again) : again();
        },
        left);
  }

  void restart(const std::vector<std::string>& words, bool is_admin,
               const Answer<Result<api::ExtensionReply>>& answer) {
    if (words.size() != 2 || words[0] != "restart") return answer(refuse_stranger("").value());
    if (!is_admin)
      return answer(
          Refusal{RefusalKind::forbidden, "only an administrator may restart an extension"});
    const auto& name = words[1];
    if (auto refusal = refuse_stranger(name)) return answer(std::move(*refusal));
    tell(extension_at(premises_.node, name), Retire{});
    consult(name, {.due = users_due()}, [name, answer](const Verdict& verdict) {
      verdict.ending == Ending::done ? answer(api::ExtensionReply{})
                                     : answer(refusal_for(name, verdict));
    });
  }

  // ---- Submissions

  void filter_from(const std::string& after, const std::shared_ptr<Filtering>& job) {
    const auto cluster = config();
    const auto next =
        std::find_if(cluster->extensions.upper_bound(after), cluster->extensions.end(),
                     [&](const auto& it) { return may_filter(context(), it.first, it.second); });
    if (next == cluster->extensions.end()) {
      return job->answer(Vetted{std::move(job->request.spec), std::move(job->warnings)});
    }
    const auto shown = std::make_shared<ext::Submission>(submission_of(job->owner, job->request));
    shown->is_update = job->is_update;
    const auto changed = std::make_shared<JobSpec>(job->request.spec);
    const auto errand = [shown, changed](ext::Extension& it) {
      it.on_submit(*shown);
      impose(shown->terms, *changed);
    };
    consult(
        next->first, {Role::filter, errand, job->due},
        [=, this, name = next->first, fallback = next->second.fallback](const Verdict& verdict) {
          if (verdict.ending == Ending::done) {
            job->request.spec = std::move(*changed);
            shown->warnings.resize(std::min(shown->warnings.size(), most_warnings));
            std::ranges::transform(shown->warnings, std::back_inserter(job->warnings), tamed);
          } else if (verdict.ending == Ending::refused) {
            return job->answer(refusal_for(name, verdict));
          } else if (verdict.ending != Ending::not_its_role) {
            if (!fall_back(name, fallback, verdict, *job)) return;
          }
          filter_from(name, job);
        });
  }

  /// True if the job goes on.
  bool fall_back(const std::string& name, Fallback fallback, const Verdict& verdict,
                 Filtering& job) const {
    const bool accepts = fallback == Fallback::accept;
    const auto text =
        about(name, verdict.cause) +
        (accepts ? "; the job goes on without its check"
                 : "; the job is refused, and an administrator must see to the extension");
    log(LogLevel::warning, text);
    accepts ? job.warnings.push_back(text) : job.answer(Refusal{RefusalKind::wrong_state, text});
    return accepts;
  }

  // ---- Launches

  void drive_from(size_t index, const std::shared_ptr<LaunchSpec>& launch,
                  const std::shared_ptr<Payload>& payload, const Answer<Wrapped>& answer) {
    if (index == payload->tasks.size()) return answer({launch});
    const auto& task = payload->tasks[index];
    if (!task.plan || task.plan->driver.empty())
      return drive_from(index + 1, launch, payload, answer);
    ask_for_wrapper(task.plan->driver, *launch, &task, answer, [=, this](ext::Words& words) {
      auto& plan = payload->tasks[index].plan.value();
      plan.command.insert(plan.command.begin(), words.begin(), words.end());
      if (!plan.command.empty()) return drive_from(index + 1, launch, payload, answer);
      answer({.failure{.state = JobState::launch_failed,
                       .detail = about(plan.driver, "the task needs a command in its Config")}});
    });
  }

  /// Calls `then`, or else gives the answer itself.
  void ask_for_wrapper(const std::string& name, const LaunchSpec& launch, const Task* task,
                       const Answer<Wrapped>& answer,
                       const std::function<void(ext::Words&)>& then) {
    const auto words = std::make_shared<ext::Words>();
    const auto errand =
        [words, shown = launch_of(launch, premises_.node.value(), task)](ext::Extension& it) {
          *words = it.on_launch(shown);
          const auto whole = join(*words, " ");
          if (whole.size() <= limits::command_bytes && whole.find('\0') == std::string::npos)
            return;
          throw ext::Refusal{"its command for the job is too long, or holds a NUL byte"};
        };
    consult(name, {Role::executor, errand, whenever}, [=](const Verdict& verdict) {
      if (verdict.ending == Ending::done) return then(*words);
      const bool is_miscast = verdict.ending == Ending::not_its_role;
      answer({.failure{.state = JobState::launch_failed,
                       .detail = about(name, is_miscast ? "it is no executor" : verdict.cause),
                       .node_at_fault = !is_miscast && verdict.ending != Ending::refused}});
    });
  }

  Premises premises_;
  std::set<std::string> paths_;  ///< Of its children.
};

}  // namespace

ChildSpec extensions_actor(Premises premises) {
  auto path = at::extensions(premises.node).path;
  return {std::move(path), "supervisor", [premises = std::move(premises)](Birth birth) {
            return spawn<ExtensionsActor>(std::move(birth), premises);
          }};
}

bool may_filter(const Context& context) {
  const auto cluster = context.config.get();
  return std::ranges::any_of(cluster->extensions, [&](const auto& entry) {
    return may_filter(context, entry.first, entry.second);
  });
}

}  // namespace troupe::hosting
