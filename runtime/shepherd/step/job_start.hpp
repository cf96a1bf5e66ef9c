#pragma once

#include <optional>
#include <string>

#include "runtime/shepherd/site.hpp"
#include "runtime/shepherd/step/assignment.hpp"
#include "runtime/shepherd/step/environment.hpp"

namespace troupe::shepherd {

/// What a job's first process had to say before it became the user's program, or gave up. With
/// neither field set, it was killed on the way.
struct StartResult {
  bool started = false;
  std::optional<Outcome> failure;

  /// From all that came through `StartPipes::result`, once that has closed.
  static StartResult parse(std::string_view message);
};

/// The ends that the child writes to.
struct StartPipes {
  int result = -1;
  int output = -1;  ///< Only for a stream that the node keeps.
  int error = -1;
  int last_words = -1;    ///< Only for a runner.
  int foreman_line = -1;  ///< Only for a foreman.
};

/// Of the calling process.
Whereabouts whereabouts(const Site& site, const LaunchSpec& launch);

/// Turns a shepherd's freshly forked child into the job, a runner or a foreman. It returns only
/// after a failure.
void start_job(const Site& site, const Assignment& assignment, const StartPipes& pipes);

}  // namespace troupe::shepherd
