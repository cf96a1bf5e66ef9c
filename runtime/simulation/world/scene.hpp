#pragma once

#include "protocol/records/launch.hpp"
#include "protocol/records/site_programs.hpp"
#include "protocol/records/stored.hpp"
#include "runtime/simulation/world/agenda.hpp"
#include "runtime/simulation/world/dice.hpp"
#include "runtime/simulation/world/promise.hpp"

namespace troupe::simulation {

/// The controller's wall clock at the start of each run.
inline constexpr Instant genesis = std::chrono::sys_days{std::chrono::year{2030} / 1 / 1};

/// Hears what truly happens, as it happens.
class Observer {
 public:
  virtual ~Observer() = default;
  /// The record is on disk. `before` is null for a job's first.
  virtual void on_write(const Job* /*before*/, const JobWrite& /*write*/) {}
  virtual void on_process_start(const std::string& /*node*/, const LaunchSpec& /*launch*/) {}
  /// It has `succeeded` if it ran to its end, unstopped, and returned 0.
  virtual void on_process_end(const AttemptId& /*attempt*/, bool /*succeeded*/) {}
  /// The same two for a job step's part on one node.
  virtual void on_step_start(const std::string& /*node*/, const StepId& /*step*/) {}
  virtual void on_step_end(const std::string& /*node*/, const StepId& /*step*/,
                           bool /*succeeded*/) {}
  virtual void on_hook(Hook /*hook*/, const HookedAttempt& /*about*/) {}
};

/// What all parts of one run share: time, chance, the history and the verdict.
class Scene {
 public:
  using Narrator = std::function<void(std::string_view line)>;

  /// `narrator` may be empty.
  Scene(uint64_t seed, Narrator narrator) : dice{seed}, narrator_{std::move(narrator)} {}

  Duration now() const { return agenda.now(); }
  /// Adds a line to the history.
  void note(std::string_view who, std::string_view what);
  /// Of the whole history.
  uint64_t hash() const { return hash_; }

  /// The first one counts, and ends the run.
  void violate(Promise promise, std::string facts);
  const std::optional<Violation>& violation() const { return violation_; }

  Dice dice;
  Agenda agenda;
  std::vector<Observer*> observers;
  /// Whether the store and the nodes refuse an older epoch.
  bool is_fenced = true;

 private:
  Narrator narrator_;
  uint64_t hash_ = 0;
  std::optional<Violation> violation_;
};

/// Like "12.1", or "step 0 of 12.1".
std::string process_text(const StepId& step);

}  // namespace troupe::simulation
