#pragma once

#include <string>
#include <vector>

namespace troupe {

struct InterfaceAddress {
  std::string interface;
  std::string text;
};

/// The IPv4 and IPv6 addresses of the interfaces that are up, without loopback ones.
std::vector<InterfaceAddress> machine_addresses();

/// Each once, with commas between them.
std::string address_list(const std::vector<InterfaceAddress>& addresses);

/// As /proc/net/route and /proc/net/ipv6_route give them.
struct RouteTables {
  std::string ipv4;
  std::string ipv6;
};

/// That of the default route's interface, IPv4 preferred; else the first; else 127.0.0.1.
std::string main_address(const std::vector<InterfaceAddress>& addresses, const RouteTables& routes);

}  // namespace troupe
