#pragma once

#include "protocol/records/launcher_wire.hpp"
#include "protocol/records/link.hpp"

namespace troupe {

/// One attempt on one node, as plain state. The spool is the truth: this only passes orders down
/// and reports up, and holds a prepared attempt until its go.
class Execution {
 public:
  struct Effects {
    std::vector<launcher::Command> commands;
    bool report = false;
    bool done = false;
  };

  explicit Execution(AttemptId attempt) : report_{.step{attempt}} {}

  /// For an attempt that the spool may already hold: heed no order until the launcher has spoken.
  Effects adopt();
  Effects on_order(const order::Any& order);
  Effects on_report(const StepReport& report);

  /// Empty until the launcher has spoken.
  const StepReport* report() const { return is_adopting_ ? nullptr : &report_; }

 private:
  Effects tell(Control control) const;
  Effects stop(const StopRequest& request);

  StepReport report_;
  std::shared_ptr<const LaunchSpec> prepared_;
  bool is_adopting_ = false;
};

}  // namespace troupe
