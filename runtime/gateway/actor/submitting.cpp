// A new job's way through the site's rules.

#include <utility>

#include "actors/job/entitlement.hpp"
#include "actors/job/validate.hpp"
#include "protocol/interfaces/extensions.hpp"
#include "protocol/records/executors.hpp"
#include "protocol/records/text.hpp"
#include "runtime/extensions/actor/extensions.hpp"
#include "runtime/gateway/actor/admitting.hpp"

namespace troupe {
namespace {

std::optional<Refusal> refuse_unknown_executor(const api::Submit& request,
                                               const ClusterConfig& config) {
  for (const auto& name : extensions_needed(request.spec, request.payload.tasks)) {
    if (runs_on_nodes(config, name)) continue;
    std::vector<std::string> known{"process"};
    for (const auto& entry : config.extensions) {
      if (runs_on_nodes(config, entry.first)) known.push_back(entry.first);
    }
    return Refusal{RefusalKind::invalid,
                   "there is no executor '" + name +
                       "': no extension of that name runs on nodes; choose from " +
                       join(known, ", ")};
  }
  return std::nullopt;
}

}  // namespace

template <class Peer, class M, class Then>
void GatewayActor::ask_about(const std::shared_ptr<api::Submit>& request, const Caller& caller,
                             const Address<Peer>& to, M message, Then then) {
  ask(
      to, std::move(message),
      [this, request, caller, then = std::move(then)](typename M::Answer& result) mutable {
        const auto* refusal = std::get_if<Refusal>(&result);
        refusal != nullptr ? turn_down(*request, *refusal, caller) : then(std::get<0>(result));
      },
      [reply = caller.reply] { reply(restarting()); });
}

void GatewayActor::serve(api::Submit& request, const Caller& caller) {
  if (const auto fault = fault_in(request)) return caller.reply(*fault);
  if (!request.user.empty() && request.user != caller.user.name) {
    return submit_for_another(request, caller);
  }
  const auto shared = std::make_shared<api::Submit>(std::move(request));
  if (shared->spec.policies.priority > 0 && !caller.is_admin)
    return turn_down(*shared, raised_priority(), caller);
  if (config()->hooks.submit.empty()) return filter(shared, {}, caller);
  ask_about(shared, caller, at::submit_filter(), Vet{caller.user, shared},
            [this, shared, caller](Vetted& vetted) {
              if (auto fault = fault_in(vetted.spec)) {
                fault->message = "as the submit hook has changed it, " + fault->message;
                return turn_down(*shared, *fault, caller);
              }
              shared->spec = std::move(vetted.spec);
              filter(shared, vetted.warnings, caller);
            });
}

/// An extension that submits is busy, and so could not judge its own job.
void GatewayActor::filter(const std::shared_ptr<api::Submit>& request, const Warnings& warnings,
                          const Caller& caller) {
  if (caller.is_extension || !hosting::may_filter(context()))
    return resolve(request, warnings, caller);
  ask_about(request, caller, at::extensions(), Filter{{caller.user, request}},
            [this, request, warnings, caller](Vetted& vetted) {
              if (auto fault = fault_in(vetted.spec)) {
                fault->message = "as an extension has changed it, " + fault->message;
                return turn_down(*request, *fault, caller);
              }
              request->spec = std::move(vetted.spec);
              vetted.warnings.insert(vetted.warnings.begin(), warnings.begin(), warnings.end());
              resolve(request, std::move(vetted.warnings), caller);
            });
}

void GatewayActor::submit_for_another(api::Submit& request, const Caller& caller) {
  if (!caller.is_admin) return caller.reply(only_admins_may("run a job as another user"));
  LookUpUser question{std::exchange(request.user, "")};
  const auto shared = std::make_shared<api::Submit>(std::move(request));
  ask_for(caller, at::users(), std::move(question), [this, shared, caller](User& user) {
    serve(*shared, {std::move(user), caller.is_admin, caller.reply, caller.is_extension});
  });
}

/// A repeat can be refused where the first try was not, as by a limit that its own job fills.
void GatewayActor::turn_down(const api::Submit& request, const Refusal& refusal,
                             const Caller& caller) {
  if (request.key.empty()) return caller.reply(refusal);
  ask(
      at::lookups(), FindSubmission{caller.user.uid, request.key},
      [reply = caller.reply, refusal](const FindSubmission::Answer& found) {
        const auto* accepted = std::get_if<api::Accepted>(&found);
        accepted != nullptr ? reply(*accepted) : reply(refusal);
      },
      [reply = caller.reply] { reply(restarting()); });
}

void GatewayActor::resolve(const std::shared_ptr<api::Submit>& request, Warnings warnings,
                           const Caller& caller) {
  if (const auto refusal = refuse_unknown_executor(*request, *config()))
    return turn_down(*request, *refusal, caller);
  auto settled = settle_terms(request->spec, caller.user, *config(), now());
  if (const auto* refusal = std::get_if<Refusal>(&settled))
    return turn_down(*request, *refusal, caller);
  if (auto& note = std::get<api::Done>(settled).note; !note.empty()) {
    warnings.push_back(std::move(note));
  }
  const auto& dependencies = request->spec.policies.dependencies;
  if (dependencies.terms.empty()) return admit(request, warnings, caller);
  ask_about(request, caller, at::lookups(), Resolve{dependencies},
            [this, request, warnings, caller](Dependencies& resolved) {
              request->spec.policies.dependencies = std::move(resolved);
              admit(request, warnings, caller);
            });
}

void GatewayActor::admit(const std::shared_ptr<api::Submit>& request, const Warnings& warnings,
                         const Caller& caller) {
  const uint64_t units = request->spec.array ? request->spec.array->size() : 1;
  auto question =
      admission_of(request->spec, caller.user, request->is_trial ? 0 : units, *config());
  question.may_fit_nowhere = request->may_fit_nowhere;
  ask_about(request, caller, at::scheduler(), std::move(question),
            [this, request, warnings = warnings, caller](api::Done& done) mutable {
              if (!done.note.empty()) warnings.push_back(std::move(done.note));
              if (request->is_trial) return caller.reply(api::Accepted{0, warnings});
              ask_about(request, caller, at::jobs(), NewJob{caller.user, request},
                        [caller, warnings](api::Accepted& accepted) {
                          caller.reply(api::Accepted{accepted.id, warnings});
                        });
            });
}

}  // namespace troupe
