#pragma once

#include "runtime/host/spawn_helper.hpp"
#include "runtime/programs/program_call.hpp"

namespace troupe {

/// The daemon's end of a warden; see runtime/shepherd/hooks/warden.hpp.
class WardenProcess {
 public:
  /// `shepherd` is the path of `troupe-shepherd`. Throws with the cause.
  WardenProcess(const std::string& shepherd, const ProgramCall& call, shepherd::Deadline deadline);
  /// Kills and reaps it, unless it has ended.
  ~WardenProcess();
  WardenProcess(const WardenProcess&) = delete;
  WardenProcess& operator=(const WardenProcess&) = delete;

  /// Has the program killed.
  void stop();

  std::array<pollfd, 2> watches() const;
  /// When `advance` is due even without an event.
  shepherd::Deadline next_deadline() const { return give_up_at_; }
  /// Gives the end once, after the warden has exited. `has_events` is for `watches`.
  std::optional<ProgramEnd> advance(bool has_events);

 private:
  void kill_session() const;
  int reap();

  SpawnedHelper process_;
  shepherd::Leftovers leftovers_;
  shepherd::Deadline give_up_at_;
  shepherd::Ending reason_to_give_up_ = shepherd::Ending::overdue;
  std::string received_;
};

}  // namespace troupe
