// A power provider that boots nodes by Wake-on-LAN. To switch one off it sends the same packet
// with the MAC address reversed, which a Sleep-on-LAN service on the node must listen for.
//
//   [extensions.wake]
//   library = "/usr/local/lib/troupe/wake_on_lan.so"
//
//   [extensions.wake.settings]
//   address = "192.0.2.255"
//   broadcast = true
//   port = 9
//   mac.n1 = "00:00:5e:00:53:01"
//
//   [power.lab]
//   provider = "wake"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <troupe/extension.hpp>

using namespace troupe::ext;

class WakeOnLan : public Extension {
 public:
  explicit WakeOnLan(Host& its_host) : Extension{its_host} {
    const auto address = host.settings().text("address");
    const auto port = host.settings().integer("port", 9);
    if (::inet_pton(AF_INET, address.c_str(), &to_.sin_addr) != 1 || port < 1 || port > 65535) {
      throw Refusal{"'" + address + "' and " + std::to_string(port) +
                    " are no IPv4 address and port"};
    }
    to_.sin_family = AF_INET;
    to_.sin_port = htons(static_cast<uint16_t>(port));
  }

  void on_power(const PowerRequest& request) override {
    if (request.action == PowerAction::resume_failed) return;
    for (const auto& node : request.nodes) {
      auto mac = mac_of(node);
      if (request.action == PowerAction::suspend) std::reverse(mac.begin(), mac.end());
      std::string packet(6, '\xff');
      for (int copy = 0; copy < 16; ++copy) packet += mac;
      send(packet);
    }
  }

 private:
  std::string mac_of(const std::string& node) const {
    const auto text = host.settings().text("mac." + node, "");
    unsigned char mac[6];
    char rest = 0;
    if (std::sscanf(text.c_str(), "%2hhx:%2hhx:%2hhx:%2hhx:%2hhx:%2hhx%c", mac, mac + 1, mac + 2,
                    mac + 3, mac + 4, mac + 5, &rest) != 6) {
      throw Refusal{"the setting 'mac." + node + "' must be like 00:00:5e:00:53:01"};
    }
    return {std::begin(mac), std::end(mac)};
  }

  void send(const std::string& packet) const {
    const int udp = ::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    ::setsockopt(udp, SOL_SOCKET, SO_BROADCAST, &may_broadcast_, sizeof may_broadcast_);
    const auto sent = ::sendto(udp, packet.data(), packet.size(), 0,
                               reinterpret_cast<const sockaddr*>(&to_), sizeof to_);
    const int cause = errno;
    ::close(udp);
    if (sent < 0) throw Unavailable{std::string{"cannot send: "} + std::strerror(cause)};
  }

  sockaddr_in to_{};
  int may_broadcast_ = host.settings().flag("broadcast", false) ? 1 : 0;
};

TROUPE_EXTENSION(WakeOnLan)
