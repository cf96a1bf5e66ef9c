// The requests that watch the whole cluster.

#include <algorithm>

#include "runtime/gateway/actor/gateway_actor.hpp"

namespace troupe {

void GatewayActor::serve(api::FollowEvents& request, const Caller& caller) {
  request.limit = std::min(request.limit, limits::page_entries);
  const auto wait = std::clamp(request.patience, Duration{}, longest_await);
  ask_for(caller, at::listings(), FindFeed{request}, [this, request, wait, caller](FeedPage& page) {
    if (request.after != page.read_to || wait == Duration::zero()) {
      return caller.reply(std::move(page));
    }
    ask(
        at::store(), AwaitWrite{page.read_to},
        [this, request, caller](auto&) { relay(at::listings(), FindFeed{request}, caller.reply); },
        [caller, page] { caller.reply(page); }, wait);
  });
}

void GatewayActor::serve(api::ShowMetrics&, const Caller& caller) {
  ask_for(caller, at::scheduler(), CountQueued{}, [this, caller](QueueCounts& queued) {
    auto metrics = context().meters.read(now());
    metrics.unfinished.insert(metrics.unfinished.end(), queued.by_reason.begin(),
                              queued.by_reason.end());
    metrics.actors = context().directory.by_kind();
    caller.reply(std::move(metrics));
  });
}

void GatewayActor::serve(api::ListEvaluations&, const Caller& caller) {
  relay(at::scheduler(), DescribeEvaluations{}, caller.reply);
}

}  // namespace troupe
