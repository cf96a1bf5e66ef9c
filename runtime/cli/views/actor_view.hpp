#pragma once

#include "protocol/records/actor_status.hpp"

namespace troupe::cli {

/// What `troupe actor show` gives. These field names are public: scripts rely on them.
struct ActorView : ActorSummary {
  bool answered = false;
  std::string last_failure;
  std::vector<ArmedDeadline> deadlines;
  std::vector<std::string> last_messages;
  std::vector<ActorFailure> failures;
  TROUPE_RECORD(ActorView, path, kind, state, mailbox, processed, restarts, status, rate,
                busy_seconds, handling, handling_seconds, overdue, faulty, children, answered,
                last_failure, deadlines, last_messages, failures)
};

inline ActorView actor_view(const ActorDetail& actor) {
  return {actor.summary,   actor.answered,      actor.last_failure,
          actor.deadlines, actor.last_messages, actor.failures};
}

}  // namespace troupe::cli
