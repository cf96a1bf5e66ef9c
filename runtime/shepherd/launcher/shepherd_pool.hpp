#pragma once

#include <map>

#include "runtime/shepherd/site.hpp"
#include "runtime/shepherd/spool/step_file.hpp"
#include "runtime/shepherd/step/assignment.hpp"

namespace troupe::shepherd {

/// Finds each step a shepherd. Forking and ending one costs a good part of a short job's time, so
/// one whose element of an array ends quickly stays a moment for a sibling. It takes no other step,
/// since a job can leave marks on its session, and its script may still be being read.
class ShepherdPool {
 public:
  explicit ShepherdPool(Site& site) : site_{site} {}
  ~ShepherdPool();
  ShepherdPool(const ShepherdPool&) = delete;
  ShepherdPool& operator=(const ShepherdPool&) = delete;

  /// Gives the pid of a spare shepherd or a new one. Throws.
  pid_t assign(Assignment& assignment, StepFile& file);
  /// Its step has ended, and left no process.
  void release(pid_t shepherd);
  void on_reaped(pid_t child) { lines_.erase(child); }

  Deadline next_dismissal() const;
  /// Those that are dismissed exit as soon as they have no step.
  void dismiss_overdue();

 private:
  struct Line {
    Fd socket;
    JobId array = 0;
    uint32_t uid = 0;  ///< A restored store gives out ids again.
    Deadline closes_at;
    bool is_spare = false;
  };

  Site& site_;
  std::map<pid_t, Line> lines_;
};

}  // namespace troupe::shepherd
