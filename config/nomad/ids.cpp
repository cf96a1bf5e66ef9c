#include "config/nomad/ids.hpp"

#include <charconv>

#include "protocol/records/attributes.hpp"

namespace troupe::config::nomad {
namespace {

// Odd, so that multiplying by it can be undone.
constexpr uint32_t scrambler = 0x9e3779b1;
constexpr uint32_t unscrambler = 0x0e8b2f51;
static_assert(scrambler * unscrambler == 1);

struct IdKind {
  std::string_view name;
  unsigned minor_bits;
  uint32_t mask;

  std::string id(uint64_t major, uint64_t minor, const std::string& cluster) const {
    const auto packed = static_cast<uint32_t>(major << minor_bits | minor % (1U << minor_bits));
    const auto whole = cluster + ' ' + std::to_string(major) + ' ' + std::to_string(minor);
    return uuid_text(uint64_t{(packed * scrambler) ^ mask} << 32 | fingerprint(whole) >> 32,
                     fingerprint(whole + std::string{name}));
  }

  std::optional<uint64_t> major_of(std::string_view prefix) const {
    constexpr size_t digits = 8;
    uint32_t number = 0;
    if (prefix.size() < digits) return std::nullopt;
    const auto* end = prefix.data() + digits;
    if (std::from_chars(prefix.data(), end, number, 16).ptr != end) return std::nullopt;
    return ((number ^ mask) * unscrambler) >> minor_bits;
  }
};

constexpr IdKind allocations{"allocation", 4, 0};
constexpr IdKind evaluations{"evaluation", 6, 0x5bd1e995};

}  // namespace

std::string allocation_id(const AttemptId& attempt, const std::string& cluster) {
  return allocations.id(attempt.job, attempt.number, cluster);
}

std::optional<JobId> first_job_for(std::string_view prefix) { return allocations.major_of(prefix); }

std::string evaluation_id(uint64_t registration, uint64_t serial, const std::string& cluster) {
  return evaluations.id(registration, serial, cluster);
}

std::optional<uint64_t> first_registration_for(std::string_view prefix) {
  return evaluations.major_of(prefix);
}

}  // namespace troupe::config::nomad
