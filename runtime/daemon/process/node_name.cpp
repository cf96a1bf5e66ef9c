#include "runtime/daemon/process/node_name.hpp"

#include <unistd.h>

#include <filesystem>

#include "protocol/records/text.hpp"
#include "runtime/link/trust/names.hpp"

namespace troupe {
namespace {

std::string name_file(const Home& home) { return home.path + "/node-name"; }

/// Empty if the home has never had a node.
std::string remembered_name(const Home& home) {
  if (::access(name_file(home).c_str(), F_OK) != 0) return {};
  auto name = read_file(name_file(home), 4096);
  if (name.ends_with('\n')) name.pop_back();
  return name;
}

/// The spool of some cluster that still has steps here.
std::optional<std::string> spool_in_use(const Home& home) {
  std::error_code missing;
  for (const auto& cluster : std::filesystem::directory_iterator{home.spool(), missing}) {
    const auto steps = cluster.path() / "steps";
    if (!std::filesystem::is_empty(steps, missing) && !missing) return cluster.path().string();
  }
  return std::nullopt;
}

}  // namespace

std::string settle_node_name(const Flags& flags, const Home& home, const std::string& measured) {
  const auto old = remembered_name(home);
  auto name = flags.name.value_or(old.empty() ? measured : old);
  if (const auto fault = link::name_fault(name); fault && name != measured) {
    throw std::runtime_error{"the node's name in " + name_file(home) + " is damaged (" + *fault +
                             "); write the name into that file, or remove it"};
  }
  if (old.empty() || (name == old && !flags.no_node)) return name;
  if (const auto spool = spool_in_use(home)) {
    throw std::runtime_error{
        (flags.no_node ? "--no-node" : "--name " + name) +
        ": this home still holds jobs of the node " + printable(old) +
        ", which would then run twice; start it with --name " + printable(old) +
        " until they have ended (or, if their cluster is gone, remove " + printable(*spool) + ')'};
  }
  return name;
}

void remember_node_name(const std::string& name, const Home& home) {
  if (name == remembered_name(home)) return;
  const auto path = name_file(home);
  if (!replace_file(path, name + '\n')) throw_errno("cannot keep the node's name in " + path);
}

}  // namespace troupe
