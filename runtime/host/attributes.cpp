#include "runtime/host/attributes.hpp"

#include <fcntl.h>
#include <sys/utsname.h>

#include <array>

#include "config/scan.hpp"
#include "runtime/host/addresses.hpp"
#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe {
namespace {

std::string cpu_model() {
  // The first processor's lines only: the kernel is slow to list many.
  const Fd file{::open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC)};
  const auto table = file ? read_all(file.get(), "/proc/cpuinfo", 1024) : "";
  for (const auto line : shepherd::split(table, '\n')) {
    const auto colon = line.find(": ");
    if (!line.starts_with("model name") || colon == std::string::npos) continue;
    std::string model{line.substr(colon + 2)};
    std::erase(model, ',');  // It would part two values.
    return model.erase(model.find_last_not_of(' ') + 1);
  }
  return {};
}

/// By Go's names, which Nomad's constraints use.
std::string platform_of(std::string_view machine) {
  constexpr auto by_prefix =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"x86_64", "amd64"},
                                                                    {"aarch64", "arm64"},
                                                                    {"armv", "arm"},
                                                                    {"i386", "386"},
                                                                    {"i586", "386"},
                                                                    {"i686", "386"},
                                                                    {"loongarch64", "loong64"}});
  for (const auto& [prefix, platform] : by_prefix) {
    if (machine.starts_with(prefix)) return std::string{platform};
  }
  return std::string{machine};
}

std::string os_release() {
  auto text = shepherd::read_or_empty("/etc/os-release");
  return text.empty() ? shepherd::read_or_empty("/usr/lib/os-release") : text;
}

std::string release_field(std::string_view release, std::string_view wanted) {
  for (const auto line : shepherd::split(release, '\n')) {
    const auto [name, value] = config::cut(config::trim(line), '=');
    if (name == wanted) return std::string{config::trim(value, "\"'")};
  }
  return {};
}

}  // namespace

std::map<std::string, std::string, std::less<>> machine_attributes() {
  utsname system{};
  ::uname(&system);
  const auto release = os_release();
  const auto addresses = machine_addresses();
  const RouteTables routes{shepherd::read_or_empty("/proc/net/route"),
                           shepherd::read_or_empty("/proc/net/ipv6_route")};
  std::map<std::string, std::string, std::less<>> attributes{
      {"arch", system.machine},
      {"os", "linux"},
      {"kernel", system.release},
      {"hostname", system.nodename},
      {"cpu_model", cpu_model()},
      {"platform", platform_of(system.machine)},
      {"distribution", release_field(release, "ID")},
      {"distribution_version", release_field(release, "VERSION_ID")},
      {"address", address_list(addresses)},
      {"main_address", main_address(addresses, routes)}};
  std::erase_if(attributes, [](const auto& attribute) { return attribute.second.empty(); });
  return attributes;
}

}  // namespace troupe
