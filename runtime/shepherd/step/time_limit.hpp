#pragma once

#include <optional>

#include "protocol/records/job_spec.hpp"
#include "runtime/shepherd/system/descriptors.hpp"

namespace troupe::shepherd {

/// When a step is warned, and when it has run for too long. Nothing is due before its start.
class TimeLimit {
 public:
  explicit TimeLimit(const Policies& policies)
      : limit_{policies.time_limit}, warning_{policies.warning} {}

  void start(Deadline now) { started_ = now; }
  /// A warning that was given comes again if the new limit puts it in the future.
  void change(std::optional<Duration> limit, Deadline now);

  Deadline next_deadline() const;
  /// Gives each warning once.
  std::optional<WarningSignal> take_warning(Deadline now);
  /// The limit, if it has been reached.
  std::optional<Duration> reached(Deadline now) const;

 private:
  Deadline warning_time() const;
  Deadline end_time() const;

  std::optional<Duration> limit_;
  std::optional<WarningSignal> warning_;
  std::optional<Deadline> started_;
  bool warned_ = false;
};

}  // namespace troupe::shepherd
