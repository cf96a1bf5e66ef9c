#include "runtime/gateway/actor/gateway_actor.hpp"

#include <algorithm>

#include "actors/core/spawn.hpp"
#include "protocol/records/version.hpp"

namespace troupe {
namespace {

/// How long `actor show` waits before it reports a stuck actor's counters alone.
constexpr Duration stuck_after = std::chrono::seconds{1};

Refusal no_actor_at(const std::string& path) {
  return {RefusalKind::not_found, "there is no actor at '" + path + "'; see `troupe actors`"};
}

}  // namespace

Refusal only_admins_may(std::string_view deed) {
  return {RefusalKind::forbidden, "only an administrator may " + std::string{deed}};
}

void GatewayActor::on(Call& call) {
  const auto& user = call.user;
  const bool is_admin = user.uid == 0 || user.uid == daemon_.uid ||
                        std::ranges::count(context().config.access.admins, user.name) > 0;
  const Caller caller{std::move(call.user), is_admin, std::move(call.reply)};
  std::visit([&](auto& request) { serve(request, caller); }, call.request);
}

void GatewayActor::serve(api::Ping&, const Caller& caller) {
  caller.reply(api::DaemonInfo{std::string{product_version()}, daemon_.pid, context().cluster,
                               context().config});
}

void GatewayActor::serve(api::Shutdown&, const Caller& caller) {
  if (!caller.is_admin) return caller.reply(only_admins_may("stop the daemon"));
  log(LogLevel::info, "shutting down for " + caller.user.name);
  caller.reply(api::Done{});
  daemon_.shut_down();
}

void GatewayActor::serve(api::ListActors& request, const Caller& caller) {
  const auto agent = request.node ? at::agent(*request.node).path : "";
  if (request.node && !context().directory.vitals(agent)) {
    return caller.reply(
        Refusal{RefusalKind::not_found, "this daemon has no node " + *request.node});
  }
  api::ActorPage page;
  page.actors =
      context().directory.list(request.after, limits::page_entries, [&](const Vitals& actor) {
        return (!request.kind || actor.kind() == *request.kind) &&
               (agent.empty() || (actor.path() + '/').starts_with(agent + '/'));
      });
  if (page.actors.size() == limits::page_entries) page.next = page.actors.back().path;
  caller.reply(std::move(page));
}

void GatewayActor::serve(api::ShowActor& request, const Caller& caller) {
  const auto vitals = context().directory.vitals(request.path);
  if (!vitals) return caller.reply(no_actor_at(request.path));
  ask(
      Address<Interface<>>{request.path}, Describe{},
      [caller](ActorDetail& detail) { caller.reply(std::move(detail)); },
      [caller, vitals] {
        caller.reply(ActorDetail{.summary = vitals->summary(),
                                 .last_failure = vitals->last_failure().cause});
      },
      stuck_after);
}

void GatewayActor::serve(api::CrashActor& request, const Caller& caller) {
  if (!caller.is_admin) return caller.reply(only_admins_may("crash an actor"));
  const auto vitals = context().directory.vitals(request.path);
  if (!vitals) return caller.reply(no_actor_at(request.path));
  const auto actor = context().directory.find(Address<Interface<>>{request.path});
  if (!actor) return caller.reply(restarting());
  tell(actor, Crash{});
  caller.reply(api::Done{});
}

ChildSpec gateway_actor(DaemonFacts daemon) {
  return {at::gateway().path, "gateway", [daemon = std::move(daemon)](Birth birth) {
            return spawn<GatewayActor>(std::move(birth), daemon);
          }};
}

}  // namespace troupe
