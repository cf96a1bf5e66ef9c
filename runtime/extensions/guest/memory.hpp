#pragma once

#include "protocol/records/record.hpp"
#include "troupe/extension.hpp"

namespace troupe::hosting {

/// All of an extension that outlasts a restart. It is saved as a whole, so the state is always that
/// which the events up to the cursor have led to.
struct Memory {
  std::optional<uint64_t> cursor;
  ext::Texts state;
  TROUPE_RECORD(Memory, cursor, state)
};

/// Throws, naming `place`.
Memory decode_memory(std::string_view bytes, const std::string& place);
std::string encode_memory(const Memory& memory);

// A node has no store. Both throw.
Memory read_memory_file(const std::string& path);
void write_memory_file(const std::string& path, const Memory& memory);

}  // namespace troupe::hosting
