#pragma once

#include "protocol/records/metrics.hpp"

namespace troupe::console {

/// The controller's sums as series over time, a value for each reading, oldest first.
class History {
 public:
  void add(const Metrics& metrics);

  std::vector<double> ended_per_second;
  std::vector<double> pending;
  std::vector<double> start_seconds;  ///< The mean since the reading before; 0 if none started.

 private:
  std::optional<Metrics> last_;
};

}  // namespace troupe::console
