#include "runtime/host/attributes.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <memory>

#include "protocol/records/text.hpp"
#include "runtime/posix/fd.hpp"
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

/// Empty for a loopback address, and for one that is not of IPv4 or IPv6.
std::string address_text(const sockaddr& address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (address.sa_family == AF_INET) {
    const auto& number = reinterpret_cast<const sockaddr_in&>(address).sin_addr;
    if (ntohl(number.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET) return {};
    ::inet_ntop(AF_INET, &number, text.data(), text.size());
  } else if (address.sa_family == AF_INET6) {
    const auto& number = reinterpret_cast<const sockaddr_in6&>(address).sin6_addr;
    if (IN6_IS_ADDR_LOOPBACK(&number)) return {};
    ::inet_ntop(AF_INET6, &number, text.data(), text.size());
  }
  return text.data();
}

std::string addresses() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) return {};
  const std::unique_ptr<ifaddrs, decltype(&::freeifaddrs)> list{first, ::freeifaddrs};
  std::vector<std::string> found;
  for (const auto* entry = first; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || (entry->ifa_flags & IFF_UP) == 0) continue;
    auto text = address_text(*entry->ifa_addr);
    if (!text.empty() && std::ranges::count(found, text) == 0) found.push_back(std::move(text));
  }
  return join(found, ",");
}

}  // namespace

std::map<std::string, std::string, std::less<>> machine_attributes() {
  utsname system{};
  ::uname(&system);
  std::map<std::string, std::string, std::less<>> attributes{
      {"arch", system.machine},   {"os", "linux"},
      {"kernel", system.release}, {"hostname", system.nodename},
      {"cpu_model", cpu_model()}, {"address", addresses()}};
  std::erase_if(attributes, [](const auto& attribute) { return attribute.second.empty(); });
  return attributes;
}

}  // namespace troupe
