#pragma once

// A record at a fixed place in a file of the spool: a format number, a length, a checksum and
// msgpack. It is overwritten in place, and may be read meanwhile.

#include <sys/types.h>

#include "protocol/records/codec.hpp"
#include "runtime/posix/fd.hpp"

namespace troupe::shepherd {

/// Grows only with a change that a reader cannot meet by skipping unknown fields.
inline constexpr uint32_t spool_format = 1;

struct Slot {
  off_t offset;
  size_t capacity;
};

/// The bytes of a slot that holds `body`. Throws if they do not fit.
std::string sealed(Slot slot, const std::string& body);
/// Throws.
void write_at(const Fd& file, off_t offset, std::string_view bytes);

/// Zero while the slot is unwritten.
uint32_t format_of(const Fd& file, Slot slot);
std::optional<std::string> read_body(const Fd& file, Slot slot);

/// Nothing if the slot is unwritten or damaged.
template <class T>
std::optional<T> read_slot(const Fd& file, Slot slot) {
  try {
    const auto body = read_body(file, slot);
    return body ? std::optional{decode<T>(*body)} : std::nullopt;
  } catch (const DecodeError&) {
    return std::nullopt;
  }
}

template <class T>
void write_slot(const Fd& file, Slot slot, const T& record) {
  write_at(file, slot.offset, sealed(slot, encode(record)));
}

}  // namespace troupe::shepherd
