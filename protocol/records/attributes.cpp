#include "protocol/records/attributes.hpp"

#include "protocol/records/hashing.hpp"

namespace troupe {

std::optional<std::string> attribute_of(const NodeFacts& node, std::string_view attribute) {
  if (attribute == "name") return node.name;
  if (const auto found = node.attributes.find(attribute); found != node.attributes.end()) {
    return found->second;
  }
  if (attribute.starts_with('=')) return std::string{attribute.substr(1)};
  if (attribute == "id") return node_id(node.name);
  if (attribute == "cpus") return std::to_string(node.capacity.millicpus / millis_per_cpu);
  if (attribute == "total_mhz")
    return std::to_string(node.capacity.millicpus * mhz_per_cpu / millis_per_cpu);
  if (attribute == "memory_bytes") return std::to_string(node.capacity.memory_bytes);
  if (attribute == "datacenter") return "dc1";
  return std::nullopt;
}

// With SplitMix64's finish, so that texts which differ at the end differ in the top bits.
uint64_t fingerprint(std::string_view text) {
  auto hash = fnv1a(text);
  hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ (hash >> 27)) * 0x94d049bb133111eb;
  return hash ^ (hash >> 31);
}

std::string uuid_text(uint64_t high, uint64_t low) {
  std::string text;
  for (int digit = 0; digit < 32; ++digit) {
    if (digit == 8 || digit == 12 || digit == 16 || digit == 20) text += '-';
    text += "0123456789abcdef"[((digit < 16 ? high : low) >> (60 - 4 * (digit % 16))) & 0xf];
  }
  return text;
}

std::string node_id(std::string_view name) {
  return uuid_text(fingerprint(name), fingerprint(std::string{name} + '\n'));
}

}  // namespace troupe
