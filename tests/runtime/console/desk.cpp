#include "desk.hpp"

namespace troupe::test {

ConsoleDesk::ConsoleDesk() {
  actors = {{.path = "/controller", .kind = "supervisor", .state = "supervising", .children = 2},
            {.path = "/controller/scheduler", .kind = "scheduler", .state = "idle", .mailbox = 2},
            {.path = "/controller/store", .kind = "store", .state = "open", .mailbox = 7}};
  add_node("n1");
  wait();
}

void ConsoleDesk::add_node(const std::string& name, Liveness liveness) {
  nodes.push_back({.record{.facts{.name = name}}, .liveness = liveness});
  actors.push_back({.path = "/agents/" + name, .kind = "supervisor", .children = 1});
  actors.push_back({.path = "/agents/" + name + "/session", .kind = "session", .mailbox = 5});
}

void ConsoleDesk::wait(Duration time) {
  clock += time;
  for (;;) {
    const auto errands = machine.advance(size, Instant{clock}, clock);
    if (errands.empty()) return;
    for (const auto& errand : errands) {
      auto response = answer(errand.request);
      response ? machine.receive(errand.ticket, std::move(*response)) : void(++unanswered);
    }
  }
}

void ConsoleDesk::type(std::u32string_view keys) {
  for (const auto pressed : keys) {
    machine.press(pressed);
    wait();
  }
}

std::optional<api::Response> ConsoleDesk::answer(const api::Request& request) {
  if (const auto* query = std::get_if<api::ListActors>(&request)) {
    if (query->node == frozen_node) return std::nullopt;
    return list(*query);
  }
  if (const auto* query = std::get_if<api::ListJobs>(&request)) {
    job_pages += query->ids.empty() ? 1 : 0;
    return list(*query);
  }
  if (const auto* show = std::get_if<api::ShowJob>(&request)) return job(show->job.id);
  if (const auto* show = std::get_if<api::ShowActor>(&request)) {
    const auto found = std::ranges::find(actors, show->path, &ActorSummary::path);
    if (found != actors.end()) return ActorDetail{*found};
  }
  if (std::holds_alternative<api::ListNodes>(request)) return api::NodeList{nodes};
  if (std::holds_alternative<api::ShowMetrics>(request)) {
    metrics.at = Instant{clock};
    return metrics;
  }
  if (std::holds_alternative<api::Act>(request) ||
      std::holds_alternative<api::ActOnNode>(request) ||
      std::holds_alternative<api::CrashActor>(request)) {
    deeds.push_back(request);
    return api::Done{};
  }
  return Refusal{RefusalKind::not_found, "no such \x1b[31m thing"};
}

api::ActorPage ConsoleDesk::list(const api::ListActors& query) const {
  const auto root = query.node.value_or("").empty() ? "/controller" : "/agents/" + *query.node;
  api::ActorPage page;
  for (const auto& actor : actors) {
    const bool is_wanted = !query.parent ? actor.path.starts_with(root)
                           : query.node  ? actor.path == root
                                         : actor.path.starts_with(*query.parent + '/');
    if (is_wanted) page.actors.push_back(actor);
  }
  return page;
}

api::JobPage ConsoleDesk::list(const api::ListJobs& query) const {
  api::JobPage page;
  for (const auto id : query.ids) page.jobs.push_back(job(id));
  if (!query.ids.empty()) return page;
  const auto last = std::min(job_count, query.after + query.limit);
  for (auto id = query.after + 1; id <= last; ++id) page.jobs.push_back(job(id));
  if (last < job_count) page.next = last;
  return page;
}

api::JobView ConsoleDesk::job(JobId id) const {
  return {{.id = id, .owner{.name = "ada"}, .spec{.name = job_name + std::to_string(id)}}};
}

}  // namespace troupe::test
