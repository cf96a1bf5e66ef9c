// Commands to jobs that exist.

#include <utility>

#include "actors/job/entitlement.hpp"
#include "actors/job/validate.hpp"
#include "protocol/interfaces/extensions.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/executors.hpp"
#include "protocol/records/text.hpp"
#include "runtime/extensions/actor/extensions.hpp"
#include "runtime/gateway/actor/admitting.hpp"

namespace troupe {
namespace {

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

/// Makes the update bring the defaults and the time limit that its new terms were settled with.
void adopt_terms(command::Update& changes, const Policies& before, const Policies& settled) {
  if (changes.partition) changes.partition = settled.partition;
  if (changes.account) changes.account = settled.account;
  if (changes.qos) changes.qos = settled.qos;
  if (settled.time_limit && (changes.time_limit || settled.time_limit != before.time_limit))
    changes.time_limit = settled.time_limit;
}

/// Others were planned around a started job's limit, and it may have passed them because of it.
bool extends_started_job(const command::Update& changes, const Job& job) {
  const auto limit = job.spec.policies.time_limit;
  return job.state != JobState::pending && !job.outcome && limit && changes.time_limit &&
         (*changes.time_limit == Duration::zero() || *changes.time_limit > *limit);
}

/// Whether a hook or an extension has left an update's values as they were.
bool has_spared(const command::Update& changes, JobSpec& vetted) {
  const auto as_vetted = encode(vetted);
  command::apply(changes, vetted);
  return encode(vetted) == as_vetted;
}

}  // namespace

void GatewayActor::serve(api::Act& request, const Caller& caller) {
  if (const auto fault = fault_in(request.command)) return caller.reply(*fault);
  if (auto* cancel = std::get_if<command::Cancel>(&request.command))
    cancel->by_uid = caller.user.uid;
  if (auto* release = std::get_if<command::Release>(&request.command))
    release->by_admin = caller.is_admin;
  ask_for(
      caller, at::lookups(), FindJob{request.job},
      [this, caller, command = std::move(request.command)](api::JobView& view) {
        const auto& job = view.job;
        if (!caller.may_control(job)) {
          return caller.reply(Refusal{RefusalKind::forbidden, "job " + to_text(job.ref()) +
                                                                  " belongs to " + job.owner.name});
        }
        Act act{job.payload_id(), {}, caller.user.name, command};
        if (auto* hold = std::get_if<command::Hold>(&act.command))
          hold->binds_owner &= job.owner.uid != caller.user.uid;
        if (job.element) act.element = job.id;
        if (std::holds_alternative<command::Update>(command)) {
          const bool is_watched = !config()->hooks.submit.empty() || hosting::may_filter(context());
          return is_watched && !caller.is_admin ? show_update_to_site(job, act, caller)
                                                : vet_update(job, std::move(act), caller);
        }
        if (std::holds_alternative<command::StartStep>(command) &&
            job.spec.executor == group_executor) {
          return start_step_in_group(job, act, caller);
        }
        relay(at::jobs(), std::move(act), caller.reply);
      });
}

/// A step is no task, so no task's driver would confine it.
void GatewayActor::start_step_in_group(const Job& job, const Act& act, const Caller& caller) {
  ask_for(caller, at::lookups(), FindJob{job.ref(), true}, [=, this](api::JobView& view) {
    if (extensions_needed(view.job.spec, view.tasks).empty())
      return relay(at::jobs(), act, caller.reply);
    caller.reply(Refusal{RefusalKind::invalid,
                         "a job whose tasks have an extension as their driver cannot have steps"});
  });
}

/// Else a user could submit what the hook and the extensions allow, and then ask for more.
void GatewayActor::show_update_to_site(const Job& job, const Act& act, const Caller& caller) {
  ask_for(caller, at::store(), LoadPayload{job.payload_id()}, [=, this](LoadedPayload& loaded) {
    const auto& changes = std::get<command::Update>(act.command);
    const auto updated = std::make_shared<api::Submit>(api::Submit{job.spec, *loaded.payload});
    command::apply(changes, updated->spec);
    const auto forbid = [caller](const std::string& who) {
      caller.reply(Refusal{RefusalKind::forbidden, who + " does not allow that value"});
    };
    // Each answers at once if the site has none of its kind.
    ask_for(caller, at::submit_filter(), Vet{job.owner, updated}, [=, this](Vetted& hooked) {
      if (!has_spared(changes, hooked.spec)) return forbid("the site's submit hook");
      ask_for(caller, at::extensions(), Filter{{job.owner, updated}, true},
              [=, this](Vetted& filtered) {
                has_spared(changes, filtered.spec) ? vet_update(job, act, caller)
                                                   : forbid("one of the site's extensions");
              });
    });
  });
}

/// An update may not make a job that would have been refused at submission.
void GatewayActor::vet_update(const Job& job, Act act, const Caller& caller) {
  auto& changes = std::get<command::Update>(act.command);
  if (changes.priority > 0 && !caller.is_admin) return caller.reply(raised_priority());
  if (extends_started_job(changes, job) && !caller.is_admin)
    return caller.reply(only_admins_may("raise the time limit of a job that has started"));
  auto spec = job.spec;
  command::apply(changes, spec);
  if (const auto fault = fault_in(spec)) return caller.reply(*fault);
  const bool changes_terms = changes.partition || changes.account || changes.qos;
  if (changes_terms) {
    const auto settled = settle_terms(spec, job.owner, *config(), now());
    if (const auto* refusal = std::get_if<Refusal>(&settled)) return caller.reply(*refusal);
    adopt_terms(changes, job.spec.policies, spec.policies);
  } else if (changes.time_limit && !caller.is_admin) {
    if (const auto refusal = refuse_overtime(spec, job.owner, *config()))
      return caller.reply(*refusal);
  }

  const auto pass_on = [this, caller, question = admission_of(spec, job.owner, 0, *config()),
                        may_not_fit = changes_terms || changes.millicpus_per_task ||
                                      changes.memory_bytes_per_node](Act vetted) {
    if (!may_not_fit) return relay(at::jobs(), std::move(vetted), caller.reply);
    ask_for(caller, at::scheduler(), question,
            [this, caller, vetted](api::Done&) { relay(at::jobs(), vetted, caller.reply); });
  };
  if (!changes.dependencies) return pass_on(std::move(act));
  Resolve question{*changes.dependencies};
  ask_for(caller, at::lookups(), std::move(question),
          [caller, job, act = std::move(act), pass_on](Dependencies& resolved) mutable {
            if (const auto circle = refuse_circles(job, resolved)) return caller.reply(*circle);
            std::get<command::Update>(act.command).dependencies = std::move(resolved);
            pass_on(std::move(act));
          });
}

void GatewayActor::serve(api::CancelAll& request, const Caller& caller) {
  if (!caller.is_admin) return caller.reply(only_admins_may("cancel all jobs"));
  if (request.node) return cancel_on_node({.node = std::move(request.node)}, caller);
  relay(at::jobs(), ActOnMany{.by = caller.user.name, .command = command::Cancel{caller.user.uid}},
        caller.reply);
}

void GatewayActor::cancel_on_node(const api::ListJobs& filter, const Caller& caller) {
  ask_for(caller, at::listings(), FindJobs{filter}, [this, filter, caller](api::JobPage& page) {
    RangeSet jobs;
    for (const auto& view : page.jobs) jobs.add(view.job.id);
    auto rest = filter;
    rest.after = page.next.value_or(0);
    ask_for(caller, at::jobs(),
            ActOnMany{std::move(jobs), caller.user.name, command::Cancel{caller.user.uid}},
            [this, rest, caller](api::Done& done) {
              rest.after == 0 ? caller.reply(done) : cancel_on_node(rest, caller);
            });
  });
}

}  // namespace troupe
