#pragma once

#include <array>
#include <span>
#include <vector>

#include "protocol/records/ids.hpp"
#include "protocol/records/time.hpp"

namespace troupe {

/// For each node, by its number, when it is expected to have 1, 2, 4 and so on CPUs free. The times
/// for one size lie side by side, so finding the nodes that come free first touches no node.
class Outlook {
 public:
  void add(size_t node, Instant end, JobId job, int64_t millicpus);
  void remove(size_t node, Instant end, JobId job);
  /// After any change to the node. One that is closed for work never has anything free.
  void refresh(size_t node, std::optional<int64_t> free_millicpus);

  /// For each node, a time before which it will not have that much free; `Instant::max()` if never.
  std::span<const Instant> not_before(int64_t millicpus) const;

 private:
  /// The first is for any part of a CPU.
  static constexpr size_t sizes = 9;

  struct Release {
    Instant at;
    JobId job = 0;
    int64_t millicpus = 0;
    auto operator<=>(const Release&) const = default;
  };

  void know(size_t node);

  std::vector<std::vector<Release>> releases_;  ///< Each node's, soonest first.
  std::array<std::vector<Instant>, sizes> free_at_;
};

}  // namespace troupe
