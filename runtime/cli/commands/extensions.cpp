#include <unistd.h>

#include <algorithm>

#include "config/scan.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/table.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli {
namespace {

constexpr const char* node_help =
    "On this node. Default: the controller, or else this daemon's node";

struct ExtensionView {
  std::string name;
  std::optional<std::string> node;
  std::string state;
  std::vector<std::string> roles;
  uint64_t restarts = 0;
  std::string library;
  std::optional<std::string> trouble;
  std::string path;
  StatusFields status;  ///< The rest.
  TROUPE_RECORD(ExtensionView, name, node, state, roles, restarts, library, trouble, path, status)
};

ExtensionView view_of_extension(ActorSummary actor) {
  const auto take = [&](const char* key) -> std::optional<std::string> {
    const auto field = actor.status.extract(key);
    const auto* text = field ? std::get_if<std::string>(&field.mapped()) : nullptr;
    return text != nullptr ? std::optional{*text} : std::nullopt;
  };
  const auto parts = config::split(actor.path, "/");
  ExtensionView view{.name = std::string{parts.back()},
                     .state = actor.state,
                     .roles = comma_list(take("roles").value_or("")),
                     .restarts = actor.restarts,
                     .library = take("library").value_or(""),
                     .trouble = take("trouble"),
                     .path = actor.path};
  if (actor.path.starts_with("/agents/")) view.node = parts.at(parts.size() - 3);
  view.status = std::move(actor.status);
  return view;
}

std::string table_of_extensions(const std::vector<ExtensionView>& extensions) {
  Table table{{"NAME", "ON", "STATE", "ROLES", "RESTARTS", "DETAIL"}};
  for (const auto& it : extensions) {
    table.add({it.name, it.node.value_or("controller"), it.state, join(it.roles, ","),
               std::to_string(it.restarts), it.trouble.value_or(it.library)});
  }
  return table.text();
}

/// A reply may quote what users have written.
std::string for_terminal(std::string_view text) {
  std::string shown;
  for (size_t end = 0; !text.empty(); text.remove_prefix(std::min(end + 1, text.size()))) {
    end = std::min(text.find_first_of("\n\t"), text.size());
    shown.append(printable(text.substr(0, end))).append(text.substr(end, 1));
  }
  return shown;
}

/// How many of the words are the command's own: its options, and the name.
size_t own_words(const std::vector<std::string>& words) {
  size_t count = 0;
  while (count < words.size() && words[count].starts_with('-'))
    count += words[count] == "--node" ? 2 : 1;
  return std::min(count + 1, words.size());
}

}  // namespace

int commands::extensions(const Invocation& call) {
  std::optional<std::string> node;
  bool json = false;
  Grammar{call}
      .option("--node", "NAME", node, "Only those of this node")
      .json(json)
      .note("By default: those of the controller, and of this daemon's node.")
      .parse();

  client::Client client;
  std::vector<std::string> parents;
  if (!node) {
    parents.emplace_back("/controller/extensions");
    node = client.call(api::Ping{}).node;
  }
  if (node) parents.push_back("/agents/" + *node + "/extensions");
  std::vector<ExtensionView> views;
  for (const auto& parent : parents) {
    client.each_page(api::ListActors{.parent = parent}, [&](const api::ActorPage& page) {
      std::ranges::transform(page.actors, std::back_inserter(views), view_of_extension);
    });
  }
  json ? print_json(views) : print(table_of_extensions(views));
  return 0;
}

int commands::extension_restart(const Invocation& call) {
  std::string name;
  std::optional<std::string> node;
  Grammar{call}
      .operand("NAME", name, "As in the cluster file")
      .option("--node", "NAME", node, node_help)
      .note("For administrators. It keeps its state, and its place in the events.")
      .parse();

  client::Client{}.call(api::CallExtension{"", node, {"restart", name}});
  return 0;
}

int commands::call(const Invocation& call) {
  const auto rest = call.words.begin() + static_cast<ptrdiff_t>(own_words(call.words));
  api::CallExtension request{.arguments{rest, call.words.end()}};
  bool json = false;
  Grammar{{call.name, call.summary, {call.words.begin(), rest}}}
      .operand("NAME", request.name, "As in the cluster file")
      .option("--node", "NAME", request.node, node_help)
      .json(json)
      .note("All words after NAME go to the extension, which also gives the exit code.")
      .parse();
  if (request.name.empty()) throw UsageError{"NAME must not be empty"};

  auto reply = client::Client{}.call(request);
  if (json) {
    print_json(reply);
  } else if (!reply.text.empty()) {
    if (!reply.text.ends_with('\n')) reply.text += '\n';
    print(::isatty(STDOUT_FILENO) != 0 ? for_terminal(reply.text) : reply.text);
  }
  return reply.exit_code >= 0 && reply.exit_code <= 255 ? reply.exit_code : 1;
}

}  // namespace troupe::cli
