#include "runtime/shepherd/spool/slot.hpp"

#include <sched.h>
#include <unistd.h>

namespace troupe::shepherd {
namespace {

struct SlotHeader {
  uint32_t format = 0;  ///< Zero while the slot is unwritten.
  uint32_t body_bytes = 0;
  uint32_t checksum = 0;
};

/// FNV-1a.
uint32_t checksum_of(std::string_view bytes) {
  uint32_t sum = 2166136261U;
  for (const char byte : bytes) sum = (sum ^ static_cast<unsigned char>(byte)) * 16777619U;
  return sum;
}

SlotHeader read_header(const Fd& file, Slot slot) {
  SlotHeader header;
  const auto count = ::pread(file.get(), &header, sizeof header, slot.offset);
  return count == sizeof header ? header : SlotHeader{};
}

}  // namespace

std::string sealed(Slot slot, const std::string& body) {
  const SlotHeader header{spool_format, static_cast<uint32_t>(body.size()), checksum_of(body)};
  auto bytes = std::string{reinterpret_cast<const char*>(&header), sizeof header} + body;
  if (bytes.size() > slot.capacity) throw std::length_error{"a record is too long for the spool"};
  return bytes;
}

void write_at(const Fd& file, off_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = ::pwrite(file.get(), bytes.data(), bytes.size(), offset);
    if (count < 0) throw_errno("cannot write to the spool");
    bytes.remove_prefix(count);
    offset += count;
  }
}

uint32_t format_of(const Fd& file, Slot slot) { return read_header(file, slot).format; }

std::optional<std::string> read_body(const Fd& file, Slot slot) {
  // A read that overlaps a write may see a part of it.
  for (int tries = 0; tries < 8; ++tries, ::sched_yield()) {
    const auto header = read_header(file, slot);
    if (header.format != spool_format || header.body_bytes > slot.capacity) return std::nullopt;
    std::string body(header.body_bytes, '\0');
    const auto count = ::pread(file.get(), body.data(), body.size(), slot.offset + sizeof header);
    if (count == std::ssize(body) && checksum_of(body) == header.checksum) return body;
  }
  return std::nullopt;
}

}  // namespace troupe::shepherd
