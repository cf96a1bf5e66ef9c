// Looking at nodes, and acting on them.

#include <algorithm>

#include "config/host_list.hpp"
#include "config/job/effects.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/views/effect.hpp"
#include "runtime/cli/views/node_view.hpp"
#include "runtime/cli/views/token_view.hpp"
#include "runtime/http/native/operation.hpp"

namespace troupe::http {
namespace {

struct NodeList {
  std::vector<cli::NodeView> nodes;
  std::optional<std::string> next;
  TROUPE_RECORD(NodeList, nodes, next)
};

const std::string& node_name(const NodeStatus& node) { return node.record.facts.name; }

NodeList list_nodes(Exchange& exchange, const Input& input) {
  const auto after = input.text("after");
  const auto limit = input.limit();
  auto nodes = exchange.call(api::ListNodes{}).nodes;
  std::ranges::sort(nodes, config::in_host_order, node_name);
  NodeList list;
  for (const auto& node : nodes) {
    if (after && !config::in_host_order(*after, node_name(node))) continue;
    if (list.nodes.size() == limit) {
      list.next = list.nodes.back().name;
      break;
    }
    list.nodes.push_back(cli::node_view(node));
  }
  return list;
}

cli::NodeDetails show_node(Exchange& exchange, const Input& input) {
  const auto& name = input.capture("name");
  const auto nodes = exchange.call(api::ListNodes{}).nodes;
  const auto node = std::ranges::find(nodes, name, node_name);
  if (node == nodes.end()) throw Failure{404, "there is no node " + config::in_quotes(name)};
  cli::NodeDetails details{cli::node_view(*node)};
  for (std::optional<JobId> after = 0; after;) {
    const auto page = exchange.call(api::ListJobs{.after = *after, .node = name});
    for (const auto& view : page.jobs) details.jobs.push_back(to_text(view.job.ref()));
    after = page.next;
  }
  return details;
}

cli::Effect act_on_node(Exchange& exchange, const Input& input, node_command::Any command) {
  const auto& name = input.capture("name");
  return {name, true, exchange.call(api::ActOnNode{name, std::move(command)}).note};
}

template <class Command>
cli::Effect tell_node(Exchange& exchange, const Input& input) {
  return act_on_node(exchange, input, Command{});
}

cli::Effect drain_node(Exchange& exchange, const Input& input) {
  node_command::Drain drain{input.text("reason").value_or(""), input.duration("deadline")};
  if (drain.reason.size() <= limits::name_bytes) return act_on_node(exchange, input, drain);
  throw Failure{400, "reason: it can have at most " + counted(limits::name_bytes, "byte")};
}

cli::Effect set_log_level(Exchange& exchange, const Input& input) {
  const auto level = input.read("level", [](std::string_view word) {
    return std::string{cli::log_levels.at(choice_among(cli::log_levels, word))};
  });
  return act_on_node(exchange, input, node_command::SetLogLevel{level.value_or("")});
}

cli::EnrolmentView create_node_token(Exchange& exchange, const Input& input) {
  api::IssueToken request;
  if (auto names = input.read("names", config::effect::host_names)) {
    if (names->empty()) throw Failure{400, "names: name at least one node"};
    request.names = std::move(*names);
  }
  request.lifetime = input.duration("expires").value_or(request.lifetime);
  if (request.lifetime == Duration::zero()) throw Failure{400, "expires: it must be more than 0"};
  const auto token = exchange.call(std::move(request));
  return {token.text, token.expires_at};
}

}  // namespace

Operations node_operations() {
  using enum Parameter::Takes;
  const Parameters page{{"after", value, "`next` of the page before"}, limit_parameter()};
  const Parameters drain{{"reason", value, "shown with the node"},
                         {"deadline", value, "then stop the jobs that are left; like 2h"}};
  const Parameters level{{"level", value, "debug, info, warning or error", true}};
  const Parameters token{{"names", value, "only for these nodes, like n[01-04]; default any"},
                         {"expires", value, "default 24h"}};
  return {
      answering({"list_nodes", "GET", "/nodes", "List the nodes", page}, list_nodes),
      answering({"show_node", "GET", "/nodes/{name}", "Show a node and its jobs"}, show_node),
      answering({"drain_node", "POST", "/nodes/{name}/drain", "Send it no new work", {}, drain},
                drain_node),
      answering({"resume_node", "POST", "/nodes/{name}/resume", "Let a node take work again"},
                tell_node<node_command::Resume>),
      answering({"power_up_node", "POST", "/nodes/{name}/power-up", "Boot a node now"},
                tell_node<node_command::PowerUp>),
      answering({"power_down_node", "POST", "/nodes/{name}/power-down",
                 "Switch a node off after its jobs"},
                tell_node<node_command::PowerDown>),
      answering({"revoke_node", "POST", "/nodes/{name}/revoke", "Cut it off, and refuse its key"},
                tell_node<node_command::Revoke>),
      answering({"remove_node", "DELETE", "/nodes/{name}", "Forget a node that is gone"},
                tell_node<node_command::Remove>),
      answering({"set_log_level", "POST", "/nodes/{name}/log-level", "Change its log", {}, level},
                set_log_level),
      answering({"create_node_token", "POST", "/node-tokens", "Let nodes join", {}, token},
                create_node_token),
  };
}

}  // namespace troupe::http
