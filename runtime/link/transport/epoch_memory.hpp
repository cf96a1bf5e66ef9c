#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace troupe::link {

/// The highest epoch of its cluster that a node has seen.
class EpochMemory {
 public:
  /// Without a file, it lasts as long as the process.
  explicit EpochMemory(std::string file);

  /// Why a controller of this epoch is not to be obeyed. Otherwise the epoch is remembered. A
  /// controller that is too old to tell its epoch gives 0, and has no standby.
  std::optional<std::string> objection_to(const std::string& cluster, uint64_t epoch);

 private:
  std::string file_;
  std::string cluster_;
  uint64_t epoch_ = 0;
};

}  // namespace troupe::link
