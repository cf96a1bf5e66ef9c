// The requests that look at jobs and nodes.

#include <algorithm>

#include "actors/job/explain.hpp"
#include "runtime/gateway/actor/gateway_actor.hpp"

namespace troupe {
namespace {

/// A query does without an actor's explanation rather than wait longer for it.
constexpr Duration explanation_patience = std::chrono::seconds{2};

Refusal output_is_private(const Job& job) {
  return {RefusalKind::forbidden,
          "the output of job " + to_text(job.ref()) + " belongs to " + job.owner.name};
}

void adopt_waits(Explanations& explanations, api::JobPage& page) {
  auto wait = explanations.waits.begin();
  for (auto& view : page.jobs) {
    if (!view.job.is_queued()) continue;
    if (*wait) view.wait = std::move(**wait);
    view.wait.since = view.job.since;
    ++wait;
  }
  for (auto& line : page.lines) {
    if (!line.is_queued) continue;
    if (*wait) line.reason = (*wait)->reason;
    ++wait;
  }
}

}  // namespace

void GatewayActor::explain_all(api::JobPage page, ExplainQueued::Depth depth,
                               const std::function<void(api::JobPage&)>& then) {
  ExplainQueued question{.depth = depth};
  const auto timeouts = config()->timeouts;
  const auto at = now();
  for (auto& view : page.jobs) {
    view.wait = explain(view.job, view.job.spec.policies.dependencies, timeouts, at);
    if (view.job.is_queued()) question.jobs.push_back(view.job.id);
  }
  for (const auto& line : page.lines) {
    if (line.is_queued) question.jobs.push_back(line.id);
  }
  if (question.jobs.empty()) return then(page);
  const auto shared = std::make_shared<api::JobPage>(std::move(page));
  ask(
      at::scheduler(), std::move(question),
      [shared, then](Explanations& explanations) {
        adopt_waits(explanations, *shared);
        then(*shared);
      },
      [shared, then] { then(*shared); }, explanation_patience);
}

void GatewayActor::serve(api::ListJobs& request, const Caller& caller) {
  request.limit = std::clamp(request.limit, 1U, limits::page_entries);
  listings_.await(caller.user.uid, [this, request = std::move(request), reply = caller.reply,
                                    due = steady_now() + patience] {
    const bool is_in_time = steady_now() < due;
    is_in_time ? list_in_turn(request, reply)
               : reply(Refusal{RefusalKind::unavailable, "too many listings are waiting"});
    return is_in_time;
  });
}

void GatewayActor::list_in_turn(const api::ListJobs& request, const Reply& reply) {
  using Depth = ExplainQueued::Depth;
  const auto depth = request.as_lines ? Depth::reason : Depth::words;
  ask(
      at::listings(), FindJobs{request},
      [this, reply, depth](Result<api::JobPage>& result) {
        listings_.end();
        if (const auto* refusal = std::get_if<Refusal>(&result)) return reply(*refusal);
        explain_all(std::move(std::get<api::JobPage>(result)), depth,
                    [reply](api::JobPage& page) { reply(std::move(page)); });
      },
      [this, reply] {
        listings_.end();
        reply(restarting());
      });
}

void GatewayActor::serve(api::ShowJob& request, const Caller& caller) {
  ask_for(caller, at::lookups(), FindJob{request.job, true}, [this, caller](api::JobView& found) {
    if (!caller.may_control(found.job)) found.tasks.clear();
    explain_all({{std::move(found)}}, ExplainQueued::Depth::forecast, [this, caller](auto& page) {
      const auto view = std::make_shared<api::JobView>(std::move(page.jobs.front()));
      const auto& job = view->job;
      if (job.outcome || job.is_queued() || job.version == 0) return caller.reply(*view);
      // Its actor knows what is not on disk, such as the stage and which dependencies are left.
      ask(
          at::job(job.id), Explain{},
          [caller, view](Explained& explained) {
            if (explained.version == view->job.version) view->wait = std::move(explained.wait);
            caller.reply(*view);
          },
          [caller, view] { caller.reply(*view); }, explanation_patience);
    });
  });
}

void GatewayActor::serve(api::ListEvents& request, const Caller& caller) {
  relay(at::listings(), FindEvents{request}, caller.reply);
}

void GatewayActor::serve(api::ReadOutput& request, const Caller& caller) {
  ask_for(caller, at::lookups(), FindJob{request.job}, [this, caller, request](api::JobView& view) {
    const auto& job = view.job;
    if (!caller.may_control(job)) return caller.reply(output_is_private(job));
    const auto attempt = std::ranges::find(job.attempts, request.attempt, &Attempt::number);
    if (attempt == job.attempts.end() || attempt->steps.empty()) return caller.reply(OutputChunk{});
    const auto& step = attempt->steps.front();
    const OutputQuery query{
        {{job.id, attempt->number}, step.number},
        job.owner,
        request.stream,
        request.stream == OutputStream::out ? step.output_path : step.error_path,
        request.offset,
        limits::output_chunk_bytes,
        request.consumes};
    relay(at::node(step.node), FetchOutput{query}, caller.reply);
  });
}

void GatewayActor::serve(api::ReadFolder& request, const Caller& caller) {
  const JobRef ref{request.attempt.job};
  ask_for(caller, at::lookups(), FindJob{ref}, [this, caller, request](api::JobView& view) {
    const auto& job = view.job;
    if (!caller.may_control(job)) return caller.reply(output_is_private(job));
    const auto attempt = std::ranges::find(job.attempts, request.attempt.number, &Attempt::number);
    if (job.spec.executor != group_executor || attempt == job.attempts.end()) {
      return caller.reply(Refusal{RefusalKind::not_found, "that attempt has no folder"});
    }
    const OutputQuery query{.step{{job.id, attempt->number}},
                            .owner = job.owner,
                            .offset = request.offset,
                            .max_bytes = std::min(request.max_bytes, limits::output_chunk_bytes),
                            .in_folder = request.query};
    relay(at::node(attempt->shares.front().node), FetchOutput{query}, caller.reply);
  });
}

void GatewayActor::serve(api::ShowUsage&, const Caller& caller) {
  ask_for(caller, at::accounting(), Probe{},
          [this, caller](api::Done&) { relay(at::scheduler(), DescribeUsage{}, caller.reply); });
}

void GatewayActor::serve(api::ListNodes&, const Caller& caller) {
  relay(at::scheduler(), DescribeNodes{}, caller.reply);
}

}  // namespace troupe
