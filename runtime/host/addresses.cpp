#include "runtime/host/addresses.hpp"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>

#include "config/scan.hpp"
#include "protocol/records/text.hpp"

namespace troupe {
namespace {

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

struct RouteColumns {
  size_t interface;
  size_t prefix;  ///< A mask or a length: all zeros for a default route.
  size_t metric;
};

/// The preferred one first.
std::vector<std::string_view> default_interfaces(std::string_view table, RouteColumns columns) {
  // IPv4's metrics are decimal and IPv6's padded hexadecimal; both sort by length and then text.
  std::multimap<std::pair<size_t, std::string_view>, std::string_view> by_metric;
  for (const auto line : config::split(table, "\n")) {
    auto fields = config::split(line, " \t");
    std::erase(fields, "");
    if (fields.size() <= std::max({columns.interface, columns.prefix, columns.metric})) continue;
    if (!config::trim(fields[columns.prefix], "0").empty()) continue;
    const auto metric = fields[columns.metric];
    by_metric.emplace(std::pair{metric.size(), metric}, fields[columns.interface]);
  }
  std::vector<std::string_view> interfaces;
  interfaces.reserve(by_metric.size());
  for (const auto& [metric, interface] : by_metric) interfaces.push_back(interface);
  return interfaces;
}

/// IPv4, or else IPv6 that is not link-local; empty if it has neither.
std::string best_address_of(std::string_view interface,
                            const std::vector<InterfaceAddress>& addresses) {
  for (const char mark : {'.', ':'}) {
    for (const auto& address : addresses) {
      const bool is_fit =
          config::contains(address.text, mark) && !address.text.starts_with("fe80:");
      if (address.interface == interface && is_fit) return address.text;
    }
  }
  return {};
}

}  // namespace

std::vector<InterfaceAddress> machine_addresses() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) return {};
  const std::unique_ptr<ifaddrs, decltype(&::freeifaddrs)> list{first, ::freeifaddrs};
  std::vector<InterfaceAddress> found;
  for (const auto* entry = first; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || (entry->ifa_flags & IFF_UP) == 0) continue;
    auto text = address_text(*entry->ifa_addr);
    if (!text.empty()) found.push_back({entry->ifa_name, std::move(text)});
  }
  return found;
}

std::string address_list(const std::vector<InterfaceAddress>& addresses) {
  std::vector<std::string> texts;
  for (const auto& address : addresses) {
    if (std::ranges::count(texts, address.text) == 0) texts.push_back(address.text);
  }
  return join(texts, ",");
}

std::string main_address(const std::vector<InterfaceAddress>& addresses,
                         const RouteTables& routes) {
  for (const auto& interfaces :
       {default_interfaces(routes.ipv4, {.interface = 0, .prefix = 7, .metric = 6}),
        default_interfaces(routes.ipv6, {.interface = 9, .prefix = 1, .metric = 5})}) {
    for (const auto interface : interfaces) {
      if (auto address = best_address_of(interface, addresses); !address.empty()) return address;
    }
  }
  return addresses.empty() ? "127.0.0.1" : addresses.front().text;
}

}  // namespace troupe
