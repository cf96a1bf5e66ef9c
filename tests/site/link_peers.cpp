#include "tests/site/link_peers.hpp"

#include <netinet/in.h>

#include <csignal>

#include "protocol/records/text.hpp"

namespace troupe::test::linking {
namespace {

constexpr std::chrono::seconds peer_patience{30};
constexpr size_t header_bytes = 32;
constexpr char client_handshake = 1;
constexpr char direct_message = 2;

link::TlsStream enrolled_stream(link::JoinSettings settings, const link::Alarm& never) {
  std::signal(SIGPIPE, SIG_IGN);
  link::Dialer dialer{std::move(settings)};
  dialer.enrol(never);
  return dialer.connect(never);
}

std::string big_endian(uint64_t number, size_t bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(number >> (8 * bytes));
  return text;
}

std::string with_length(const std::string& text) {
  std::string length;
  size_t left = text.size();
  for (; left > 127; left >>= 7) length += static_cast<char>(left | 128);
  return length + static_cast<char>(left) + text;
}

/// Without a receiver, it has no sender either.
std::string header(char operation, size_t body_bytes, const std::string& receiver = "") {
  const auto actors = receiver.empty() ? std::string(16, '\0') : big_endian(1, 8) + receiver;
  return operation + big_endian(0, 3) + big_endian(body_bytes, 4) + big_endian(0, 8) + actors;
}

}  // namespace

link::HostPort free_address() {
  const auto socket = link::listen_on({"127.0.0.1", 0});
  sockaddr_in address{};
  socklen_t size = sizeof address;
  ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return {"127.0.0.1", ntohs(address.sin_port)};
}

Machine::~Machine() {
  const auto text = folder.read("home/trouped.pid");
  const auto pid = parse_number<pid_t>(text.substr(0, text.find('\n')));
  std::error_code ignored;
  // The file outlives a daemon that was killed, and its pid may be another's by now.
  if (pid && std::filesystem::equivalent("/proc/" + std::to_string(*pid) + "/exe",
                                         TROUPE_BIN_DIR "/trouped", ignored)) {
    ::kill(*pid, SIGCONT);
    const auto down = troupe({"down"});
    BOOST_TEST(down.code == 0, "the daemon does not stop: " << down.err);
    if (down.code != 0) kill_daemon();
  }
  std::filesystem::remove_all(home, ignored);
}

void Machine::await_log(const std::string& part) const {
  BOOST_TEST(eventually([&] { return log().find(part) != std::string::npos; }, peer_patience),
             "no '" << part << "' in: " << log());
}

link::Identity Machine::identity() const {
  if (auto kept = link::load_identity(home + "/identity")) return std::move(*kept);
  throw std::runtime_error{home + " has no identity"};
}

Controller::Controller() : address{free_address()} {
  folder.write("cluster.toml", "[timeouts]\nheartbeat = \"200ms\"\nunresponsive = \"3s\"\n");
  serve({"--no-node"});
  token = ok({"node", "token"});
  folder.write("token", token + '\n');
}

void Controller::serve(const Words& flags) const {
  Words words{"up", "--listen", address.text(), "--config", "cluster.toml"};
  words.insert(words.end(), flags.begin(), flags.end());
  ok(words);
}

Words Controller::joining(const std::string& name, int cpus) const {
  return {"up",     "--join", address.text(), "--token-file",      folder / "token",
          "--name", name,     "--cpus",       std::to_string(cpus)};
}

Json Controller::node(const std::string& name) const {
  for (const auto& each : json({"nodes"})) {
    if (each["name"] == name) return each;
  }
  throw std::runtime_error{"there is no node " + name};
}

void Controller::await_link_count(size_t count) const {
  BOOST_REQUIRE(eventually(
      [&] {
        return json({"actors", "--kind", "link"}).size() == count;
      },
      peer_patience));
}

HandmadeNode::HandmadeNode(const Controller& controller, const std::string& name)
    : stream_{enrolled_stream(
          {{controller.address}, name, home_ / "identity", controller.folder / "token"}, never_)} {
  // The controller's handshake starts with its node id, and ends with its actor and an empty set.
  const auto handshake = read(static_cast<unsigned char>(read(header_bytes)[7]));
  endpoint_ = handshake.substr(handshake.size() - 9, 8);
  auto own_id = handshake.substr(0, 32);
  own_id.back() ^= 1;
  write(header(client_handshake, own_id.size()) + own_id);
}

void HandmadeNode::send_typed(const std::string& type, const std::string& bytes) {
  const auto body = big_endian(0, 3) + with_length(type) + with_length(bytes);
  write(header(direct_message, body.size(), endpoint_) + body);
}

void HandmadeNode::announce(uint32_t bytes) { write(header(direct_message, bytes, endpoint_)); }

void HandmadeNode::await(std::string_view part) {
  for (std::string seen; !seen.ends_with(part);) seen += read(1);
}

std::string HandmadeNode::read(size_t size) {
  std::string bytes(size, '\0');
  for (size_t done = 0; (done += stream_.read(std::span{bytes}.subspan(done))) < size;) {
    link::Patience{peer_patience, never_}.await(stream_.socket(), stream_.awaited());
  }
  return bytes;
}

void HandmadeNode::write(std::string_view bytes) {
  BOOST_REQUIRE(stream_.write(bytes) == bytes.size());
}

}  // namespace troupe::test::linking
