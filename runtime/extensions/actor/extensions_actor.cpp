#include "runtime/extensions/actor/extensions_actor.hpp"

#include "actors/core/spawn.hpp"
#include "protocol/records/text.hpp"
#include "runtime/extensions/guest/translation.hpp"

namespace troupe::hosting {
namespace {

constexpr size_t most_reply_bytes = size_t{1} << 20;

}  // namespace

bool runs_at(const ExtensionConfig& extension, const std::optional<std::string>& node) {
  return extension.runs_on != (node ? RunsOn::controller : RunsOn::nodes);
}

std::string about(const std::string& name, const std::string& cause) {
  return "extension " + name + ": " + cause;
}

ExtensionsActor::ExtensionsActor(Birth birth, Premises premises)
    : Supervisor{std::move(birth),
                 {.excess = RestartPolicy::Excess::condemn,
                  .intensity = tolerated_failures,
                  .period = failure_period,
                  .first_backoff = std::chrono::milliseconds{20}}},
      premises_{std::move(premises)} {}

void ExtensionsActor::on(Reconfigured&) {
  for (const auto& path : paths_) tell(Address<ExtensionHandle>{path}, Reconfigured{});
  adopt_missing();
}

void ExtensionsActor::on(Probe&, const Answer<Probe::Answer>& answer) {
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

void ExtensionsActor::on(SwitchPower& message, const Answer<HookResult>& answer) {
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

void ExtensionsActor::on(OnBehalf<api::CallExtension>& message,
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

void ExtensionsActor::start() {
  enter("supervising");
  adopt_missing();
}

void ExtensionsActor::on_child_finished(const std::string& path) {
  paths_.erase(path);
  adopt_missing();
}

void ExtensionsActor::adopt_missing() {
  const auto cluster = config();
  for (const auto& [name, extension] : cluster->extensions) {
    if (runs_at(extension, premises_.node) &&
        paths_.insert(extension_at(premises_.node, name).path).second) {
      adopt(extension_actor(premises_, name, extension));
    }
  }
  publish_status();
}

std::optional<Refusal> ExtensionsActor::refuse_stranger(const std::string& name) const {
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

Refusal ExtensionsActor::refusal_for(const std::string& name, const Verdict& verdict) {
  if (verdict.ending == Ending::not_its_role)
    return {RefusalKind::invalid, about(name, "it takes no calls")};
  return {verdict.ending == Ending::refused ? RefusalKind::forbidden : RefusalKind::wrong_state,
          about(name, verdict.cause)};
}

void ExtensionsActor::consult(const std::string& name, Consult question, const Then& then) {
  const auto cluster = config();
  const auto found = cluster->extensions.find(name);
  const auto asked_at = steady_now();
  if (found == cluster->extensions.end() || !runs_at(found->second, premises_.node)) {
    return then({Ending::failed, "it is not configured here"});
  }
  question.due = std::min(question.due, asked_at + found->second.deadline);
  keep_asking(extension_at(premises_.node, name), question, asked_at, then);
}

void ExtensionsActor::keep_asking(const Address<ExtensionHandle>& extension,
                                  const Consult& question, SteadyTime asked_at, const Then& then) {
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

void ExtensionsActor::restart(const std::vector<std::string>& words, bool is_admin,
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

ChildSpec extensions_actor(Premises premises) {
  auto path = at::extensions(premises.node).path;
  return {std::move(path), "supervisor", [premises = std::move(premises)](Birth birth) {
            return spawn<ExtensionsActor>(std::move(birth), premises);
          }};
}

}  // namespace troupe::hosting
