#include <algorithm>
#include <cstdlib>

#include "protocol/records/text.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/daemon_process.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/shell.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli {
namespace {

std::string path_starting_with(const std::string& folders) {
  const char* variable = std::getenv("PATH");
  std::string path = variable != nullptr ? variable : "";
  if (path.empty()) return folders;
  return (path + ':').starts_with(folders + ':') ? path : folders + ':' + path;
}

bool names_loopback(std::string_view text) {
  text.remove_prefix(text.find("//") == text.npos ? 0 : text.find("//") + 2);
  return text.starts_with("127.") || text.starts_with("localhost:") || text.starts_with("[::1]") ||
         text == "::1";
}

/// A node's addresses include the one from which it reached the controller.
bool is_on_controllers_machine(client::Client& client, const std::string& name) {
  return std::ranges::any_of(client.call(api::ListNodes{}).nodes, [&](const NodeStatus& node) {
    const auto& facts = node.record.facts;
    const auto addresses = facts.attributes.find("address");
    return facts.name == name && addresses != facts.attributes.end() &&
           std::ranges::any_of(comma_list(addresses->second), names_loopback);
  });
}

/// None unless this daemon or its controller serves HTTP. A shell's start never waits long for it.
std::map<std::string, std::string> nomad_variables() {
  try {
    client::Client client{home_to_call(), {.answer = std::chrono::seconds{3}, .retries = {}}};
    const auto daemon = client.call(api::Ping{});
    const bool serves = !daemon.http_url.empty();
    if (!serves && daemon.is_controller) return {};
    const auto made = client.call(
        api::CreateBearer{.label = "troupe env", .is_for_shell = true, .needs_http = !serves});
    // On another machine, anybody could listen at the controller's loopback address.
    if (!serves && names_loopback(made.http_url) &&
        !is_on_controllers_machine(client, daemon.node.value_or(""))) {
      client.call(api::RevokeBearer{made.bearer.id});
      return {};
    }
    return {{"NOMAD_ADDR", serves ? daemon.http_url : made.http_url}, {"NOMAD_TOKEN", made.token}};
  } catch (const client::Refused& refusal) {
    const bool is_lasting =
        refusal.kind != RefusalKind::wrong_state && refusal.kind != RefusalKind::unavailable;
    if (is_lasting) warn(std::string{"there is no NOMAD_TOKEN: "} + refusal.what());
  } catch (const std::runtime_error&) {
    // No daemon answers, and the other variables are as useful without one.
  }
  return {};
}

}  // namespace

int commands::env(const Invocation& call) {
  bool json = false;
  Grammar{call}.json(json).note("Use it as: eval \"$(troupe env)\"").parse();

  auto variables = nomad_variables();
  variables["TROUPE_HOME"] = home_to_call().path;
  variables["PATH"] = path_starting_with(command_folders());
  if (json) {
    print_json(variables);
    return 0;
  }
  for (const auto& [name, value] : variables)
    print("export " + name + '=' + shell_word(value) + '\n');
  return 0;
}

}  // namespace troupe::cli
