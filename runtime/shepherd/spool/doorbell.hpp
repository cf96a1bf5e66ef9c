#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/records/ids.hpp"
#include "runtime/posix/fd.hpp"

namespace troupe::shepherd {

/// A FIFO by which shepherds tell whichever launcher runs that their step's file has changed.
class Doorbell {
 public:
  explicit Doorbell(const std::string& path);

  int fd() const { return fifo_.get(); }

  /// Never blocks.
  void ring(const StepId& step) const;
  /// The steps that have rung, or nothing if so many have that some may have gone unheard.
  std::optional<std::vector<StepId>> answer() const;

 private:
  Fd fifo_;
};

}  // namespace troupe::shepherd
