#include "runtime/cli/catalogue.hpp"

#include <algorithm>

#include "config/diagnostic.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/commands.hpp"

namespace troupe::cli {
namespace {

constexpr auto catalogue = std::to_array<Command>({
    {"The daemon", "up", "Start the daemon in the background", commands::up},
    {"The daemon", "down", "Stop the daemon; running jobs go on", commands::down},
    {"The daemon", "env", "Print shell exports for this cluster", commands::env},
    {"The daemon", "doctor", "Check the installation, and say what to mend", commands::doctor},
    {"The daemon", "backup", "Copy the store to a file, while it is in use", commands::in_daemon},
    {"The daemon", "restore", "Load a backup into the store", commands::in_daemon},
    {"Run jobs", "submit", "Queue a script or a command, and print its id", commands::submit},
    {"Run jobs", "run", "Run a command as a job, with its output and exit code", commands::run},
    {"Run jobs", "wait", "Wait for jobs to end; fail if any of them did", commands::wait},
    {"Look at jobs", "jobs", "List unfinished jobs", commands::jobs},
    {"Look at jobs", "show", "Show a job and each of its attempts", commands::show},
    {"Look at jobs", "why", "Say what a job waits for", commands::why},
    {"Look at jobs", "events", "List all that has happened to a job", commands::events},
    {"Look at jobs", "logs", "Print a job's output", commands::logs},
    {"Act on jobs", "cancel", "End jobs, whether they wait or run", commands::cancel},
    {"Act on jobs", "hold", "Keep pending jobs from starting", commands::hold},
    {"Act on jobs", "release", "Let held jobs start", commands::release},
    {"Act on jobs", "requeue", "Queue running or ended jobs again", commands::requeue},
    {"Act on jobs", "update", "Change what jobs ask for", commands::update},
    {"Act on jobs", "signal", "Send a signal to running jobs", commands::signal},
    {"Nodes", "nodes", "List the nodes", commands::nodes},
    {"Nodes", "node show", "Show a node and the jobs on it", commands::node_show},
    {"Nodes", "node token", "Print a token with which nodes can join", commands::node_token},
    {"Nodes", "node drain", "Send no new work to nodes", commands::node_drain},
    {"Nodes", "node resume", "Let nodes take work again", commands::node_resume},
    {"Nodes", "node power-up", "Boot nodes now", commands::node_power_up},
    {"Nodes", "node power-down", "Switch nodes off after their jobs", commands::node_power_down},
    {"Nodes", "node revoke", "Cut nodes off, and refuse their keys", commands::node_revoke},
    {"Nodes", "node remove", "Forget nodes that are gone", commands::node_remove},
    {"Nodes", "node log-level", "Change how much nodes log", commands::node_log_level},
    {"The HTTP API", "token create", "Print a new token", commands::token_create},
    {"The HTTP API", "token list", "List the tokens that are valid", commands::token_list},
    {"The HTTP API", "token revoke", "End tokens at once", commands::token_revoke},
    {"The cluster", "usage", "Show who has used how much, against their shares", commands::usage},
    {"The cluster", "config check", "Check a cluster file", commands::config_check},
    {"The cluster", "config show", "Print the configuration in force", commands::config_show},
    {"The cluster", "config apply", "Put a cluster file in force", commands::config_apply},
    {"The cluster", "config import", "Turn a slurm.conf into a cluster file",
     commands::config_import},
    {"Look inside", "console", "Watch actors, jobs and nodes, full screen", commands::console},
    {"Look inside", "actors", "List the daemon's actors", commands::actors},
    {"Look inside", "actor show", "Show an actor's deadlines and messages", commands::actor_show},
    {"Look inside", "actor trace", "Print an actor's messages as they come", commands::actor_trace},
    {"Look inside", "actor crash", "Fail an actor, as a drill", commands::actor_crash},
    {"Look inside", "evaluations", "List the scheduler's latest decisions", commands::evaluations},
    {"Look inside", "metrics", "Show the controller's counts and times", commands::metrics},
    {"Extensions", "extensions", "List the extensions, and what ails them", commands::extensions},
    {"Extensions", "extension restart", "Load an extension anew, and switch it on",
     commands::extension_restart},
    {"Extensions", "call", "Ask an extension, and print its reply", commands::call},
    {"Try things out", "simulate", "Run made-up clusters through faults", commands::in_lab},
    {"Try things out", "replay", "Schedule a past workload under another policy", commands::in_lab},
});

bool belongs_to(const Command& command, std::string_view family) {
  return command.name.starts_with(family) && command.name.substr(family.size()).starts_with(' ');
}

std::string line_about(const Command& command) {
  constexpr size_t summary_column = 21;
  auto line = "  " + std::string{command.name};
  line.resize(summary_column, ' ');
  return line + std::string{command.summary} + '\n';
}

std::string suggestion_for(std::string_view name) {
  const auto family = name.substr(0, name.find(' '));
  std::vector<std::string> relatives;
  std::vector<std::string_view> names;
  for (const auto& command : catalogue) {
    if (belongs_to(command, family)) relatives.push_back('`' + std::string{command.name} + '`');
    names.push_back(command.name);
  }
  if (!relatives.empty()) return " (try " + join(relatives, ", ") + ')';
  const auto near = config::nearest(name, names);
  return near.empty() ? "" : " (did you mean `" + std::string{near} + "`?)";
}

}  // namespace

const Command& command_named(std::string_view name) {
  const auto* found = std::ranges::find(catalogue, name, &Command::name);
  if (found != catalogue.end()) return *found;
  throw UsageError{"'" + std::string{name} + "' is not a command" + suggestion_for(name)};
}

bool is_family(std::string_view word) {
  return std::ranges::any_of(catalogue,
                             [&](const auto& command) { return belongs_to(command, word); });
}

std::string overview() {
  std::string text = "Troupe runs batch jobs.\nUsage: troupe COMMAND [OPTIONS]\n";
  std::string_view section;
  for (const auto& command : catalogue) {
    if (command.section != section) text += '\n' + std::string{command.section} + ":\n";
    section = command.section;
    text += line_about(command);
  }
  return text +
         "\nEach command has --help, and each query --json. `troupe --version` prints the "
         "version.\n"
         "TROUPE_HOME names the daemon's state folder.\n";
}

std::string overview_of_family(std::string_view family) {
  auto text = "Usage: troupe " + std::string{family} + " COMMAND [OPTIONS]\n\n";
  for (const auto& command : catalogue) {
    if (belongs_to(command, family)) text += line_about(command);
  }
  return text;
}

}  // namespace troupe::cli
