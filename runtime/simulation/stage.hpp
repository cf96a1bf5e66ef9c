#pragma once

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scheduler/test_coordinator.hpp>
#include <random>

#include "actors/core/supervisor.hpp"

namespace troupe::simulation {

/// Actors on CAF's deterministic scheduler and a virtual clock. The seed picks who runs next.
class Stage : private Environment {
 public:
  explicit Stage(uint64_t seed = 1);
  ~Stage() override;

  void start(const ChildSpec& root);
  /// Tells one root to stop, as its daemon would.
  void begin_to_stop(const std::string& root);
  /// Whether that left no actor behind.
  bool stop();

  /// Handles up to `count` messages, with time standing still.
  void step(size_t count);
  void run_for(Duration span);
  /// Whether `condition` came true within a virtual day.
  bool run_until(const std::function<bool()>& condition);

  void crash(const std::string& path);
  std::vector<ActorSummary> actors() const;
  Instant now() const override;

  Context context{*this};
  std::mt19937_64 random;
  std::vector<std::string> errors;  ///< What the actors have logged as errors.

 protected:
  caf::actor_system& system() { return system_; }

  // For a stage whose time is kept elsewhere. Times are on the actors' steady clock.
  bool is_idle() const { return scheduler_.jobs.empty(); }
  std::optional<Duration> first_timer() const;
  /// Fires the timers that are due by then, but handles no message.
  void move_clock_to(Duration time);

 private:
  struct Config : caf::actor_system_config {
    Config() { set("scheduler.policy", caf::atom("testing")); }
  };

  void log(LogLevel level, std::string_view path, std::string_view text) override;
  void set_log_level(LogLevel) override {}
  bool advance_to_next_timer(caf::actor_clock::time_point limit);

  Config config_;
  caf::actor_system system_{config_};
  caf::scheduler::test_coordinator& scheduler_;
  std::map<std::string, caf::actor> roots_;
};

}  // namespace troupe::simulation
