#include "protocol/records/attributes.hpp"
#include "runtime/nomad/api/routes.hpp"

namespace troupe::nomad::routes {
namespace {

NodeStatus node_in_path(const Visit& visit) {
  for (auto& node : visit.gateway.call(api::ListNodes{}).nodes) {
    if (node_id(node.record.facts.name) == visit.id()) return std::move(node);
  }
  throw Failure{404, "node not found"};
}

void command_node(Visit& visit, const NodeStatus& node, node_command::Any command) {
  visit.gateway.call(api::ActOnNode{node.record.facts.name, std::move(command)});
  visit.answer({{"NodeModifyIndex", 1}, {"EvalIDs", nullptr}, {"EvalCreateIndex", 0}});
}

node_command::Any to_be(bool eligible) {
  if (eligible) return node_command::Resume{};
  return node_command::Drain{std::string{ineligibility}};
}

}  // namespace

void nodes(Visit& visit) {
  visit.read_list([&] {
    const bool in_full = visit.flag("resources") || visit.flag("os");
    auto stubs = Json::array();
    for (const auto& node : visit.gateway.call(api::ListNodes{}).nodes) {
      if (!node_id(node.record.facts.name).starts_with(visit.parameter("prefix"))) continue;
      stubs.push_back(in_full ? node_view(node) : node_stub(node));
    }
    return stubs;
  });
}

void node(Visit& visit) {
  visit.read([&] { return node_view(node_in_path(visit)); });
}

void node_allocations(Visit& visit) {
  const auto name = node_in_path(visit).record.facts.name;
  visit.read_list([&] {
    auto views = Json::array();
    for (const auto& allocation : allocations_on(visit.gateway, name)) {
      const auto& job = *allocation.owner;
      auto outline = job_view(job, job.version(), outline_of(job));
      // Its jobs were not read.
      outline.erase("Status");
      views.push_back(allocation_view(allocation, visit.cluster(), std::move(outline)));
    }
    return views;
  });
}

void drain(Visit& visit) {
  const auto node = node_in_path(visit);
  config::nomad::Document body{visit.exchange.request().body, ""};
  Json settled;
  config::nomad::Fields request{body, &body.root(), "", settled};
  if (request.find("DrainSpec") == nullptr) {
    return command_node(visit, node,
                        to_be(request.flag("MarkEligible") || node.record.intent == Intent::open));
  }
  const auto deadline = request.object("DrainSpec").number("Deadline", 0, INT64_MIN, INT64_MAX);
  node_command::Drain drain{request.table("Meta")["message"]};
  if (deadline != 0) {
    drain.deadline =
        std::chrono::ceil<Duration>(std::chrono::nanoseconds{std::max<int64_t>(deadline, 0)});
  }
  command_node(visit, node, std::move(drain));
}

void eligibility(Visit& visit) {
  const auto node = node_in_path(visit);
  config::nomad::Document body{visit.exchange.request().body, ""};
  Json settled;
  config::nomad::Fields request{body, &body.root(), "", settled};
  const bool eligible = request.choice("Eligibility", {"eligible", "ineligible"}, "") == "eligible";
  if (node_stub(node)["Drain"] != true) return command_node(visit, node, to_be(eligible));
  if (!visit.exchange.identity().is_admin)
    throw Failure{403, "only an administrator may manage nodes"};
  if (eligible)
    throw Failure{409,
                  "can not set node's scheduling eligibility to eligible while it is draining"};
  visit.answer({{"NodeModifyIndex", 1}});
}

}  // namespace troupe::nomad::routes
