#pragma once

#include <array>

#include "runtime/simulation/world/daemon.hpp"
#include "runtime/simulation/world/host.hpp"

namespace troupe::simulation {

struct Connection;

struct MachinePlan {
  std::string name;
  bool is_controller = false;
  std::optional<NodeFacts> node;  ///< What it really has.
  bool is_in_pool = false;        ///< Then it begins switched off.
  bool returns_empty = false;     ///< Each boot is a new instance.
  Duration clock_skew{};
  bool shares_store = false;  ///< A controller that stands by until it has the lease.
};

// What a site's program can do wrong. `lies`: it returns 0 and does nothing. `dawdles`: it works,
// but a boot ends only after its timeout.
TROUPE_ENUM(Misconduct, none, fails, hangs, lies, dawdles)

struct Ailment {
  Misconduct kind = Misconduct::none;
  Duration until{};

  Misconduct at(Duration time) const { return time < until ? kind : Misconduct::none; }
};

/// A computer, which has a daemon while it is on and that has not been killed.
class Machine {
 public:
  using DaemonFactory = std::function<std::unique_ptr<Daemon>(Machine&)>;

  Machine(Scene& scene, MachinePlan plan, DaemonFactory make_daemon);
  ~Machine();
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  const MachinePlan& plan() const { return plan_; }
  const std::string& name() const { return plan_.name; }
  bool is_on() const { return is_on_; }
  /// Null unless it is alive.
  Daemon* daemon() const { return daemon_ && !daemon_->is_dead ? daemon_.get() : nullptr; }

  bool is_standing_by() const { return is_standing_by_; }

  void power_on();
  void power_off();
  /// Like `kill -9`, with a service manager that starts it again. An actor may call this.
  void kill_daemon(Duration downtime);
  /// Ends its standing by.
  void take_over();

  /// Something is wrong with it, from now on for that long.
  void trouble_for(Duration span);
  /// How long its daemon has run with nothing wrong.
  Duration calm_for() const;
  /// How long it has had no daemon, and no fault that could hold up its last letters.
  Duration down_for() const;

  Host host;

  // The faults of its line to the controller, by `Side` of the sender.
  std::array<Duration, 2> cut_until{};
  Duration slow_until{};
  Duration ignores_work_until{};
  std::weak_ptr<Connection> connection;
  /// Of the controllers that its node has had sessions with.
  uint64_t latest_epoch = 0;
  Duration cut_from_store_until{};

  // The faults of its hooks, and of the power programs for it.
  std::map<Hook, Ailment> hooks;
  std::map<PowerAction, Ailment> power_programs;
  uint64_t power_orders = 0;  ///< So far. A later one overrides one that has yet to work.

 private:
  void start_daemon();

  Scene& scene_;
  MachinePlan plan_;
  DaemonFactory make_daemon_;
  bool is_on_ = false;
  bool is_standing_by_ = false;
  Duration troubled_until_{};
  Duration down_since_{};
  std::unique_ptr<Daemon> daemon_;
};

}  // namespace troupe::simulation
