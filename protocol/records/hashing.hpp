#pragma once

#include <cstdint>
#include <string_view>

namespace troupe {

/// Unlike std::hash, it is the same on every machine and in every version, so it may be stored.
/// Given the `hash` of some bytes, it goes on from there.
constexpr uint64_t fnv1a(std::string_view bytes, uint64_t hash = 0xcbf29ce484222325) {
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

}  // namespace troupe
