// Looking at actors. Their paths have slashes, so they are parameters.

#include "runtime/cli/views/actor_view.hpp"
#include "runtime/cli/views/effect.hpp"
#include "runtime/client/deadline.hpp"
#include "runtime/http/native/operation.hpp"

namespace troupe::http {
namespace {

std::string actor_in(const Input& input) { return input.text("path").value_or(""); }

api::ActorPage list_actors(Exchange& exchange, const Input& input) {
  return exchange.call(api::ListActors{
      .kind = input.text("kind"),
      .node = input.text("node"),
      .after = input.text("after").value_or(""),
      .parent = input.text("parent"),
      .containing = input.text("containing").value_or(""),
      .only_troubled = input.flag("troubled"),
      .order = input.read("sort", parse_enum<ActorOrder>).value_or(ActorOrder::path),
      .limit = input.limit()});
}

cli::ActorView show_actor(Exchange& exchange, const Input& input) {
  return cli::actor_view(exchange.call(api::ShowActor{actor_in(input)}));
}

api::ActorTrace trace_actor(Exchange& exchange, const Input& input) {
  const api::TraceActor request{actor_in(input), input.count("after", 0, INT64_MAX).value_or(0)};
  for (const client::Deadline deadline{input.duration("wait").value_or(Duration::zero())};;) {
    auto trace = exchange.call(request);
    if (!trace.messages.empty() || deadline.has_passed()) return trace;
    exchange.pause(std::chrono::milliseconds{100});
  }
}

cli::Effect crash_actor(Exchange& exchange, const Input& input) {
  return {actor_in(input), true, exchange.call(api::CrashActor{actor_in(input)}).note};
}

}  // namespace

Operations actor_operations() {
  using enum Parameter::Takes;
  const Parameters filters{
      {"kind", value, "only this kind, such as job or scheduler"},
      {"node", value, "those of this node; default: this daemon's"},
      {"parent", value, "only the children of the actor at this path"},
      {"containing", value, "only those with this in their path, kind or state"},
      {"troubled", flag, "only the faulty and the overdue"},
      {"sort", value, "path, kind, state, mailbox, processed, rate, busy or restarts"},
      {"after", value, "`next` of the page before; only the order by path has more than one"},
      limit_parameter()};
  const Parameter path{"path", value, "as the list gives it", true};
  const Parameters trace{path,
                         {"after", count, "the number of the last message seen"},
                         {"wait", value, "how long to wait if there are none, like 30s"}};
  return {
      answering({"list_actors", "GET", "/actors", "List actors", filters}, list_actors),
      answering({"show_actor", "GET", "/actor", "Show an actor", {path}}, show_actor),
      answering(
          {"trace_actor", "GET", "/actor/trace",
           "List the messages that it handles, from now until soon after the last call", trace},
          trace_actor),
      answering({"crash_actor", "POST", "/actor/crash", "Fail an actor, as a drill", {}, {path}},
                crash_actor),
  };
}

}  // namespace troupe::http
