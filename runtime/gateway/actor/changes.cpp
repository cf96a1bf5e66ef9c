// The requests that change jobs.

#include "actors/job/validate.hpp"
#include "runtime/gateway/actor/gateway_actor.hpp"

namespace troupe {
namespace {

Refusal raised_priority() { return only_admins_may("raise a priority above 0"); }

/// Dependencies point only backwards, so none can close a circle.
std::optional<Refusal> refuse_circles(const Job& job, const Dependencies& dependencies) {
  for (const auto& term : dependencies.terms) {
    if (term.kind == DependencyKind::singleton || term.job.id < job.payload_id()) continue;
    return Refusal{RefusalKind::invalid, "dependency " + to_text(term) + ": job " +
                                             to_text(job.ref()) +
                                             " cannot depend on itself or on a later job"};
  }
  return std::nullopt;
}

}  // namespace

void GatewayActor::serve(api::Submit& request, const Caller& caller) {
  if (const auto fault = fault_in(request)) return caller.reply(*fault);
  if (request.spec.policies.priority > 0 && !caller.is_admin)
    return caller.reply(raised_priority());
  const auto shared = std::make_shared<api::Submit>(std::move(request));
  const auto& dependencies = shared->spec.policies.dependencies;
  if (dependencies.terms.empty()) return admit(shared, caller);
  ask_for(caller, at::lookups(), Resolve{dependencies},
          [this, shared, caller](Dependencies& resolved) {
            shared->spec.policies.dependencies = std::move(resolved);
            admit(shared, caller);
          });
}

void GatewayActor::admit(const std::shared_ptr<api::Submit>& request, const Caller& caller) {
  const auto& spec = request->spec;
  ask_for(
      caller, at::scheduler(), Admit{spec.demand, spec.policies.partition},
      [this, request, caller](Admission& admission) {
        if (request->spec.policies.stop_after_disconnect) {
          admission.warnings.emplace_back(
              "--stop-after-disconnect has no effect, as the only node is the controller's own");
        }
        ask_for(caller, at::jobs(), NewJob{caller.user, request},
                [caller, admission](api::Accepted& accepted) {
                  caller.reply(api::Accepted{accepted.id, admission.warnings});
                });
      });
}

void GatewayActor::serve(api::Act& request, const Caller& caller) {
  if (const auto fault = fault_in(request.command)) return caller.reply(*fault);
  ask_for(
      caller, at::lookups(), FindJob{request.job},
      [this, caller, command = std::move(request.command)](api::JobView& view) {
        const auto& job = view.job;
        if (!caller.may_control(job)) {
          return caller.reply(Refusal{RefusalKind::forbidden, "job " + to_text(job.ref()) +
                                                                  " belongs to " + job.owner.name});
        }
        Act act{job.payload_id(), {}, caller.user.name, command};
        if (job.element) act.element = job.id;
        if (std::holds_alternative<command::Update>(command)) {
          return vet_update(job, std::move(act), caller);
        }
        relay(at::jobs(), std::move(act), caller.reply);
      });
}

/// An update may not make a job that would have been refused at submission.
void GatewayActor::vet_update(const Job& job, Act act, const Caller& caller) {
  const auto changes = std::get<command::Update>(act.command);
  if (changes.priority > 0 && !caller.is_admin) return caller.reply(raised_priority());
  auto spec = job.spec;
  command::apply(changes, spec);
  if (const auto fault = fault_in(spec)) return caller.reply(*fault);

  const auto pass_on = [this, caller, spec, changes](Act vetted) {
    if (!changes.millicpus_per_task && !changes.memory_bytes_per_node) {
      return relay(at::jobs(), std::move(vetted), caller.reply);
    }
    ask_for(caller, at::scheduler(), Admit{spec.demand},
            [this, caller, vetted](Admission&) { relay(at::jobs(), vetted, caller.reply); });
  };
  if (!changes.dependencies) return pass_on(std::move(act));
  ask_for(caller, at::lookups(), Resolve{*changes.dependencies},
          [caller, job, act = std::move(act), pass_on](Dependencies& resolved) mutable {
            if (const auto circle = refuse_circles(job, resolved)) return caller.reply(*circle);
            std::get<command::Update>(act.command).dependencies = std::move(resolved);
            pass_on(std::move(act));
          });
}

void GatewayActor::serve(api::CancelAll&, const Caller& caller) {
  if (!caller.is_admin) return caller.reply(only_admins_may("cancel all jobs"));
  relay(at::jobs(), ActOnMany{.by = caller.user.name, .command = command::Cancel{}}, caller.reply);
}

}  // namespace troupe
