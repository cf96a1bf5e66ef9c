#include "config/nomad/attributes.hpp"

#include <algorithm>
#include <array>

#include "protocol/records/attributes.hpp"

namespace troupe::config::nomad {
namespace {

struct Alias {
  std::string_view nomad;
  std::string_view troupe;
};

constexpr auto aliases = std::to_array<Alias>({
    {"node.unique.id", "id"},
    {"node.unique.name", "name"},
    {"node.datacenter", "datacenter"},
    {"node.class", "class"},
    {"node.region", "=global"},
    {"node.pool", "=default"},
    {"attr.cpu.arch", "platform"},
    {"attr.cpu.frequency", "=2500"},
    {"attr.cpu.modelname", "cpu_model"},
    {"attr.cpu.numcores", "cpus"},
    {"attr.cpu.reservablecores", "cpus"},
    {"attr.cpu.totalcompute", "total_mhz"},
    {"attr.cpu.usablecompute", "total_mhz"},
    {"attr.driver.raw_exec", "=1"},
    {"attr.kernel.arch", "arch"},
    {"attr.kernel.name", "=linux"},
    {"attr.kernel.version", "kernel"},
    {"attr.memory.totalbytes", "memory_bytes"},
    {"attr.nomad.version", "=1.11.3"},
    {"attr.os.name", "distribution"},
    // A server adds a constraint on this to each job that names a signal, and dumps keep it.
    {"attr.os.signals",
     "=SIGABRT,SIGALRM,SIGBUS,SIGCONT,SIGFPE,SIGHUP,SIGILL,SIGINT,SIGIO,SIGIOT,SIGKILL,SIGPIPE,"
     "SIGPROF,SIGQUIT,SIGSEGV,SIGSTOP,SIGSYS,SIGTERM,SIGTRAP,SIGTSTP,SIGTTIN,SIGTTOU,SIGUSR1,"
     "SIGUSR2,SIGWINCH,SIGXCPU,SIGXFSZ"},
    {"attr.os.version", "distribution_version"},
    {"attr.unique.hostname", "hostname"},
    {"attr.unique.network.ip-address", "main_address"},
});

}  // namespace

std::optional<std::string> attribute_for(std::string_view name) {
  const auto* alias = std::ranges::find(aliases, name, &Alias::nomad);
  if (alias != aliases.end()) return std::string{alias->troupe};
  if (name.starts_with("meta.")) return std::string{name.substr(name.find('.') + 1)};
  // A site may declare any other under its full name.
  return name.starts_with("attr.") ? std::optional<std::string>{name} : std::nullopt;
}

std::string name_for(std::string_view attribute) {
  const auto* alias = std::ranges::find(aliases, attribute, &Alias::troupe);
  if (alias != aliases.end()) return std::string{alias->nomad};
  return std::string{attribute.starts_with("attr.") ? "" : "meta."}.append(attribute);
}

std::map<std::string, std::string, std::less<>> node_values(const NodeFacts& node) {
  std::map<std::string, std::string, std::less<>> values;
  for (const auto& [name, attribute] : aliases) {
    if (auto value = attribute_of(node, attribute)) values.emplace(name, std::move(*value));
  }
  for (const auto& [name, value] : node.attributes) {
    if (std::ranges::count(aliases, name, &Alias::troupe) > 0) continue;
    values.emplace(name_for(name), value);
  }
  return values;
}

}  // namespace troupe::config::nomad
