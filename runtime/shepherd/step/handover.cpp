#include "runtime/shepherd/step/handover.hpp"

#include <sys/socket.h>

#include <array>
#include <cstring>

#include "protocol/records/codec.hpp"

namespace troupe::shepherd {
namespace {

/// A message is sent whole or not at all, and this much fits into any socket's buffer.
constexpr size_t most_handover_bytes = size_t{64} << 10;

/// One message with two descriptors.
class Envelope {
 public:
  using Descriptors = std::array<int, 2>;

  explicit Envelope(std::span<char> bytes) : bytes_{bytes.data(), bytes.size()} {}
  Envelope(const Envelope&) = delete;
  Envelope& operator=(const Envelope&) = delete;

  bool send(const Fd& line, Descriptors descriptors) {
    auto* rights = CMSG_FIRSTHDR(&header_);
    rights->cmsg_len = CMSG_LEN(sizeof descriptors);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(rights), descriptors.data(), sizeof descriptors);
    return ::sendmsg(line.get(), &header_, MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
  }

  /// As `recvmsg`.
  ssize_t receive(const Fd& line, Descriptors& descriptors) {
    const auto count = ::recvmsg(line.get(), &header_, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (count <= 0) return count;
    if ((header_.msg_flags & MSG_CTRUNC) != 0) throw std::runtime_error{"descriptors were lost"};
    std::memcpy(descriptors.data(), CMSG_DATA(CMSG_FIRSTHDR(&header_)), sizeof descriptors);
    return count;
  }

 private:
  iovec bytes_;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Descriptors))> control_{};
  msghdr header_{.msg_iov = &bytes_,
                 .msg_iovlen = 1,
                 .msg_control = control_.data(),
                 .msg_controllen = control_.size()};
};

}  // namespace

LineEnds LineEnds::open() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return {};
  return {Fd{ends[0]}, Fd{ends[1]}};
}

bool hand_over(const Fd& line, const Assignment& assignment, const StepFile& file,
               const Spool& spool) {
  auto bytes = encode_for_memory(assignment);
  return bytes.size() <= most_handover_bytes &&
         Envelope{bytes}.send(line, {file.fd(), spool.lock_descriptor()});
}

std::optional<Handover> await_handover(const Fd& line, SignalQueue& signals) {
  if (!line) return std::nullopt;
  for (;;) {
    std::array<pollfd, 2> watched{{{line.get(), POLLIN}, {signals.fd(), POLLIN}}};
    poll_until(watched, never);
    // A step that is on its way already must still be run, and the signal was not meant for it.
    while (const auto signal = watched[1].revents != 0 ? signals.next() : std::nullopt) {
      if (signal == SIGTERM) ::shutdown(line.get(), SHUT_RD);
    }
    if (watched[0].revents == 0) continue;

    std::array<char, most_handover_bytes> bytes;
    Envelope::Descriptors descriptors{};
    const auto count = Envelope{bytes}.receive(line, descriptors);
    if (count <= 0) return std::nullopt;
    return Handover{decode<Assignment>({bytes.data(), static_cast<size_t>(count)}),
                    StepFile{Fd{descriptors[0]}}, Fd{descriptors[1]}};
  }
}

}  // namespace troupe::shepherd
