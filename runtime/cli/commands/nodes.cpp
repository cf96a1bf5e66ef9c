#include <algorithm>

#include "config/diagnostic.hpp"
#include "config/host_list.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/job_text.hpp"
#include "runtime/cli/views/node_view.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli {
namespace {

const std::string& name_of_node(const NodeStatus& node) { return node.record.facts.name; }

}  // namespace

int commands::nodes(const Invocation& call) {
  bool json = false;
  Grammar{call}.json(json).note("CPUS, MEMORY and GPUS show what is booked, of all.").parse();

  auto nodes = client::Client{}.call(api::ListNodes{}).nodes;
  std::ranges::sort(nodes, config::in_host_order, name_of_node);
  std::vector<NodeView> views(nodes.size());
  std::ranges::transform(nodes, views.begin(), node_view);
  json ? print_json(views) : print(node_table(nodes));
  return 0;
}

int commands::node_show(const Invocation& call) {
  std::string name;
  bool json = false;
  Grammar{call}.operand("NAME", name, "The node").json(json).parse();

  client::Client client;
  const auto nodes = client.call(api::ListNodes{}).nodes;
  const auto node = std::ranges::find(nodes, name, name_of_node);
  if (node == nodes.end()) {
    throw std::runtime_error{"there is no node " + config::in_quotes(name) +
                             "; `troupe nodes` lists them"};
  }
  const auto at = wall_clock();
  NodeDetails details{node_view(*node)};
  auto jobs = job_table();
  client.each_page(api::ListJobs{.node = name}, [&](const api::JobPage& page) {
    for (const auto& view : page.jobs) {
      details.jobs.push_back(to_text(view.job.ref()));
      jobs.add(job_row(view.line(), at));
    }
  });
  json ? print_json(details)
       : print(node_page(*node, at) + (details.jobs.empty() ? "" : '\n' + jobs.text()));
  return 0;
}

}  // namespace troupe::cli
