#include "runtime/link/transport/greeting.hpp"

#include <array>

#include "protocol/records/codec.hpp"
#include "protocol/records/text.hpp"

namespace troupe::link {
namespace {

constexpr size_t length_bytes = 4;

std::string after_its_length(const std::string& body) {
  std::string bytes;
  for (size_t i = length_bytes; i-- > 0;) bytes += static_cast<char>(body.size() >> (8 * i));
  return bytes + body;
}

size_t length_in(std::string_view bytes) {
  size_t length = 0;
  for (const unsigned char byte : bytes.substr(0, length_bytes)) length = length << 8 | byte;
  return length;
}

}  // namespace

std::optional<std::string> version_fault(uint32_t of_node, uint32_t of_controller) {
  if (std::abs(int64_t{of_node} - of_controller) <= 1) return std::nullopt;
  return "the node speaks protocol version " + std::to_string(of_node) + " and the controller " +
         std::to_string(of_controller) + ", which is more than one apart; upgrade the " +
         (of_node < of_controller ? "node" : "controller");
}

std::string framed(const Greeting& greeting) { return after_its_length(encode(greeting)); }

void send_verdict(TlsStream& stream, const Verdict& verdict) {
  const auto bytes = after_its_length(encode(verdict));
  if (stream.write(bytes) != bytes.size()) throw std::runtime_error{"the node reads nothing"};
}

std::optional<Greeting> OpeningReader::greeting(TlsStream& stream) {
  const auto bytes = body(stream);
  return bytes ? std::optional{decode<Greeting>(*bytes)} : std::nullopt;
}

std::optional<Verdict> OpeningReader::verdict(TlsStream& stream) {
  const auto bytes = body(stream);
  return bytes ? std::optional{decode<Verdict>(*bytes)} : std::nullopt;
}

std::optional<std::string_view> OpeningReader::body(TlsStream& stream) {
  while (true) {
    const size_t length = bytes_.size() < length_bytes ? 0 : length_in(bytes_);
    if (length > most_greeting_bytes) {
      throw std::runtime_error{"its first message has " + size_text(length) +
                               ", and the limit is " + size_text(most_greeting_bytes)};
    }
    const size_t missing = length_bytes + length - bytes_.size();
    if (missing == 0) return std::string_view{bytes_}.substr(length_bytes);
    std::array<char, 4096> block;
    const auto count = stream.read({block.data(), std::min(missing, block.size())});
    if (count == 0) return std::nullopt;
    bytes_.append(block.data(), count);
  }
}

}  // namespace troupe::link
