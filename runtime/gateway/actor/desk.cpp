#include "runtime/gateway/actor/desk.hpp"

#include <algorithm>

#include "protocol/interfaces/extensions.hpp"
#include "protocol/records/searching.hpp"
#include "protocol/records/version.hpp"
#include "runtime/gateway/actor/actor_listing.hpp"

namespace troupe {
namespace {

/// How long `actor show` waits before it reports a stuck actor's counters alone.
constexpr Duration stuck_after = std::chrono::seconds{1};

Refusal no_actor_at(const std::string& path) {
  return {RefusalKind::not_found, "there is no actor at '" + path + "'; see `troupe actors`"};
}

bool is_only_for_nodes(const api::CallExtension& call, const ClusterConfig& config) {
  const bool is_about_one = call.name.empty() && !call.arguments.empty();
  const auto found = config.extensions.find(is_about_one ? call.arguments.back() : call.name);
  return found != config.extensions.end() && found->second.runs_on == RunsOn::nodes;
}

}  // namespace

bool is_admin(const User& user, const DaemonFacts& daemon, const ClusterConfig& config) {
  return user.uid == 0 || user.uid == daemon.uid ||
         std::ranges::count(config.access.admins, user.name) > 0;
}

Refusal only_admins_may(std::string_view deed) {
  return {RefusalKind::forbidden, "only an administrator may " + std::string{deed}};
}

void Desk::on(RemoteCall& call, const Answer<api::Response>& answer) {
  Call vouched{std::move(call.user), std::move(call.request), Reply{answer}};
  on(vouched);
}

void Desk::on(Call& call) {
  const Caller caller{call.user, is_admin(call.user, daemon_, *config()), std::move(call.reply),
                      call.user.name.starts_with(extension_user_prefix)};
  const auto hosts = [&](const std::optional<std::string>& node) {
    if (!is_local(node)) serve_elsewhere(node, call.request, caller);
    return is_local(node);
  };
  std::visit(Overloaded{
                 [&](const api::Ping&) {
                   caller.reply(api::DaemonInfo{std::string{product_version()}, daemon_.pid,
                                                context().cluster, *config(), is_controller_,
                                                daemon_.node, daemon_.http_url});
                 },
                 [&](const api::Shutdown&) { shut_down(caller); },
                 [&](const api::ListActors& list) {
                   const auto node = node_asked_by(list);
                   if (node && !hosts(*node == no_node ? std::nullopt : node)) return;
                   caller.reply(list_actors(context().directory, list, steady_clock()));
                 },
                 [&](const api::ShowActor& show) {
                   if (hosts(node_hosting(show.path))) show_actor(show.path, caller);
                 },
                 [&](const api::TraceActor& trace) {
                   if (hosts(node_hosting(trace.path))) trace_actor(trace, caller);
                 },
                 [&](api::CallExtension& extension) {
                   if (!extension.node && is_only_for_nodes(extension, *config()))
                     extension.node = daemon_.node;
                   if (hosts(std::optional{extension.node})) call_extension(extension, caller);
                 },
                 [&](const api::CrashActor& crash) {
                   if (hosts(node_hosting(crash.path))) crash_actor(crash.path, caller);
                 },
                 [&](api::Exchange& exchange) {
                   if (hosts(std::optional{exchange.node})) deliver(exchange.delivery, caller);
                 },
                 [&](const auto&) { serve_for_cluster(call.request, caller); },
             },
             call.request);
}

void Desk::shut_down(const Caller& caller) {
  if (!caller.is_admin) return caller.reply(only_admins_may("stop the daemon"));
  log(LogLevel::info, "shutting down for " + caller.user.name);
  caller.reply(api::Done{});
  daemon_.shut_down();
}

void Desk::deliver(Delivery& delivery, const Caller& caller) {
  delivery.uid = caller.is_admin ? std::nullopt : std::optional{caller.user.uid};
  // Those who have passed it on must not give up first.
  delivery.patience = std::clamp(delivery.patience, Duration{},
                                 std::min(patience, config()->timeouts.unresponsive) / 2);
  relay(at::launcher(daemon_.node.value()), PassToStep{std::move(delivery)}, caller.reply);
}

void Desk::show_actor(const std::string& path, const Caller& caller) {
  const auto vitals = context().directory.vitals(path);
  if (!vitals) return caller.reply(no_actor_at(path));
  const auto from_outside = [this, caller, vitals] {
    caller.reply(ActorDetail{.summary = vitals->summary(steady_clock()),
                             .last_failure = vitals->last_failure().cause,
                             .failures = vitals->failures()});
  };
  // Those who watch a stuck actor must not fill its mailbox.
  if (vitals->is_overdue(steady_clock())) return from_outside();
  ask(
      Address<Interface<>>{path}, Describe{},
      [caller](ActorDetail& detail) { caller.reply(std::move(detail)); }, from_outside,
      stuck_after);
}

void Desk::trace_actor(const api::TraceActor& request, const Caller& caller) {
  if (!caller.is_admin) return caller.reply(only_admins_may("trace an actor"));
  const auto vitals = context().directory.vitals(request.path);
  if (!vitals) return caller.reply(no_actor_at(request.path));
  // The numbers begin anew when the daemon restarts.
  const auto after = request.after > vitals->processed ? 0 : request.after;
  caller.reply(api::ActorTrace{vitals->follow_trace(after, steady_clock())});
}

void Desk::call_extension(api::CallExtension& request, const Caller& caller) {
  const auto extensions = at::extensions(request.node);
  relay(extensions, OnBehalf<api::CallExtension>{caller.user, caller.is_admin, std::move(request)},
        caller.reply);
}

void Desk::crash_actor(const std::string& path, const Caller& caller) {
  if (!caller.is_admin) return caller.reply(only_admins_may("crash an actor"));
  if (!context().directory.vitals(path)) return caller.reply(no_actor_at(path));
  const auto actor = context().directory.find(Address<Interface<>>{path});
  if (!actor) return caller.reply(restarting());
  // The answer may have to pass through that very actor.
  caller.reply(api::Done{});
  tell(actor, Crash{});
}

}  // namespace troupe
