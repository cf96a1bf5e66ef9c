// What administrators do to nodes.

#include <algorithm>

#include "config/diagnostic.hpp"
#include "config/host_list.hpp"
#include "config/job/effects.hpp"
#include "config/values.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/acting.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/read_word.hpp"
#include "runtime/cli/views/token_view.hpp"

namespace troupe::cli {
namespace {

std::vector<std::string> nodes_named(const std::string& place, const std::string& list) {
  auto names = read_word(place, list, config::effect::host_names);
  if (names.empty()) throw UsageError{place + ": name at least one node"};
  std::ranges::sort(names, config::in_host_order);
  return names;
}

struct NodeTargets {
  std::vector<std::string> lists;
  bool json = false;

  Grammar& declare(Grammar& grammar) {
    return grammar.operands("NAMES", lists, "Nodes, like n1 or 'n[01-04],gpu1'").json(json);
  }

  int apply(const node_command::Any& command) const {
    Acting acting;
    for (const auto& name : nodes_named("NAMES", join(lists, ","))) {
      acting.on(name, api::ActOnNode{name, command});
    }
    return acting.conclude(json);
  }
};

int act_on_nodes(const Invocation& call, const node_command::Any& command, const char* note) {
  NodeTargets targets;
  targets.declare(Grammar{call}.note(note)).parse();
  return targets.apply(command);
}

}  // namespace

int commands::node_drain(const Invocation& call) {
  NodeTargets targets;
  std::optional<std::string> reason;
  std::optional<std::string> deadline;
  Grammar grammar{call};
  targets.declare(grammar)
      .option("--reason", "TEXT", reason, "Shown with the node")
      .option("--deadline", "DURATION", deadline,
              "Then stop the jobs that are left, as if the node were lost")
      .note("`troupe node resume` undoes it.")
      .parse();
  node_command::Drain drain{reason.value_or("")};
  if (drain.reason.size() > limits::name_bytes) {
    throw UsageError{"--reason can have at most " + counted(limits::name_bytes, "byte")};
  }
  if (deadline) drain.deadline = read_word("--deadline", *deadline, config::parse_duration);
  return targets.apply(drain);
}

int commands::node_resume(const Invocation& call) {
  return act_on_nodes(call, node_command::Resume{},
                      "It undoes a drain, and lifts a quarantine for failed launches.");
}

int commands::node_power_up(const Invocation& call) {
  return act_on_nodes(call, node_command::PowerUp{}, "For nodes that are in a power pool.");
}

int commands::node_power_down(const Invocation& call) {
  return act_on_nodes(call, node_command::PowerDown{}, "For nodes that are in a power pool.");
}

int commands::node_revoke(const Invocation& call) {
  return act_on_nodes(call, node_command::Revoke{}, "To enrol again, a node needs a new token.");
}

int commands::node_remove(const Invocation& call) {
  return act_on_nodes(call, node_command::Remove{}, "A node that is declared stays listed.");
}

int commands::node_log_level(const Invocation& call) {
  NodeTargets targets{{""}};
  std::string level;
  Grammar{call}
      .operand("NAMES", targets.lists.front(), "Nodes, like n1 or 'n[01-04],gpu1'")
      .operand("LEVEL", level, "debug, info, warning or error")
      .json(targets.json)
      .note("It holds until the node's daemon restarts.")
      .parse();
  if (std::ranges::count(log_levels, level) == 0) {
    throw UsageError{config::in_quotes(level) + " is not one of the levels " +
                     join({log_levels.begin(), log_levels.end()}, ", ")};
  }
  return targets.apply(node_command::SetLogLevel{level});
}

int commands::node_token(const Invocation& call) {
  std::optional<std::string> names;
  std::optional<std::string> expires;
  bool json = false;
  Grammar{call}
      .option("--names", "LIST", names, "Only for these nodes; by default for any")
      .option("--expires", "DURATION", expires, "Default: 24h")
      .json(json)
      .note(
          "Keep it secret: a node is trusted like root. Put it in a file, and on each node run\n"
          "`troupe up --join ADDR:PORT --token-file FILE`.")
      .parse();
  api::IssueToken request;
  if (names) request.names = nodes_named("--names", *names);
  if (expires) request.lifetime = read_word("--expires", *expires, config::parse_duration);
  if (request.lifetime == Duration::zero()) throw UsageError{"--expires must be more than 0"};

  const auto token = client::Client{}.call(std::move(request));
  json ? print_json(EnrolmentView{token.text, token.expires_at})
       : print(printable(token.text) + '\n');
  return 0;
}

}  // namespace troupe::cli
