#include "runtime/shepherd/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "protocol/records/codec.hpp"
#include "protocol/records/frame.hpp"

namespace troupe::shepherd {
namespace {

// Small, because every shepherd inherits the launcher's buffers.
constexpr size_t block_bytes = size_t{16} << 10;

std::string framed(const std::string& body) {
  return FrameHeader{.body_bytes = static_cast<uint32_t>(body.size())}.bytes() + body;
}

}  // namespace

std::string to_frame(const launcher::Command& command) { return framed(encode(command)); }
std::string to_frame(const launcher::Notice& notice) { return framed(encode(notice)); }

std::string pulse_frame() { return framed({}); }

bool Inbox::fill_from(int socket) {
  bytes_.erase(0, std::exchange(used_, 0));
  std::array<char, block_bytes> block;
  const auto count = ::recv(socket, block.data(), block.size(), MSG_DONTWAIT);
  if (count < 0) return errno == EAGAIN || errno == EINTR;
  bytes_.append(block.data(), count);
  return count > 0;
}

template <class Message>
std::optional<Message> Inbox::next() {
  static const auto pulse = pulse_frame();
  while (std::string_view{bytes_}.substr(used_).starts_with(pulse)) used_ += pulse.size();
  const auto unread = std::string_view{bytes_}.substr(used_);
  if (unread.size() < FrameHeader::size) return std::nullopt;
  const auto header = FrameHeader::parse(unread);
  if (header.version != protocol_version) {
    throw DecodeError{"trouped and troupe-shepherd are of different versions; restart the daemon"};
  }
  if (unread.size() - FrameHeader::size < header.body_bytes) return std::nullopt;
  auto message = decode<Message>(unread.substr(FrameHeader::size, header.body_bytes));
  used_ += FrameHeader::size + header.body_bytes;
  if (header.body_bytes > 2 * block_bytes) {
    bytes_.erase(0, std::exchange(used_, 0));
    bytes_.shrink_to_fit();
  }
  return message;
}

std::optional<launcher::Command> Inbox::next_command() { return next<launcher::Command>(); }
std::optional<launcher::Notice> Inbox::next_notice() { return next<launcher::Notice>(); }

}  // namespace troupe::shepherd
