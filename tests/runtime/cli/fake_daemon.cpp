#include "fake_daemon.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "protocol/records/frame.hpp"

namespace troupe::test {

FakeDaemon::FakeDaemon(const Home& home, Script script)
    : script_{std::move(script)},
      listener_{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)},
      stop_{::eventfd(0, EFD_CLOEXEC)} {
  const SocketAddress address{home};
  ::unlink(home.socket().c_str());
  if (::bind(listener_.get(), address.get(), address.size()) != 0 ||
      ::listen(listener_.get(), 8) != 0) {
    throw_errno("cannot listen on " + home.socket());
  }
  thread_ = std::thread{[this] {
    while (has_input(listener_)) serve(Fd{::accept(listener_.get(), nullptr, nullptr)});
  }};
}

FakeDaemon::FakeDaemon(const Home& home, std::vector<Reaction> reactions)
    : FakeDaemon{home, [reactions = std::move(reactions), turn = size_t{0}](auto&) mutable {
                   return reactions[std::min(turn++, reactions.size() - 1)];
                 }} {}

FakeDaemon::~FakeDaemon() {
  ::eventfd_write(stop_.get(), 1);
  thread_.join();
}

bool FakeDaemon::has_input(const Fd& socket) const {
  std::array<pollfd, 2> watched{{{stop_.get(), POLLIN}, {socket.get(), POLLIN}}};
  while (::poll(watched.data(), watched.size(), -1) < 0) continue;
  return watched.front().revents == 0;
}

void FakeDaemon::serve(const Fd& connection) {
  const auto send = [&](std::string_view bytes) {
    ::send(connection.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  };
  while (has_input(connection)) {
    const auto head = read_all(connection.get(), "a header", FrameHeader::size);
    if (head.size() < FrameHeader::size) return;
    const auto header = FrameHeader::parse(head);
    const auto request = parse_request(read_all(connection.get(), "a body", header.body_bytes));
    {
      const std::lock_guard lock{mutex_};
      requests_.push_back(request);
    }
    const auto reaction = script_(request);
    if (std::holds_alternative<HangUp>(reaction)) return;
    if (const auto* raw = std::get_if<RawBytes>(&reaction)) send(raw->bytes);
    if (const auto* response = std::get_if<api::Response>(&reaction)) {
      send(response_frame(header.request_id, *response));
    }
  }
}

}  // namespace troupe::test
