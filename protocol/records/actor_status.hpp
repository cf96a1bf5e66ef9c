#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "protocol/records/record.hpp"
#include "protocol/records/time.hpp"

namespace troupe {

/// Facts that an actor offers about itself.
using StatusFields = std::map<std::string, std::variant<int64_t, std::string>, std::less<>>;

/// What can be told of an actor without asking it, so also while it is stuck.
struct ActorSummary {
  std::string path;
  std::string kind;
  std::string state;
  uint64_t mailbox = 0;
  uint64_t processed = 0;
  uint64_t restarts = 0;
  StatusFields status;
  uint64_t rate = 0;  ///< Messages in the last whole second.
  Duration busy_seconds{};
  std::optional<std::string> handling;  ///< The type of the message that it is at just now.
  Duration handling_seconds{};
  bool overdue = false;  ///< It is over a second into one message, or late for a deadline.
  bool faulty = false;   ///< It is down, has failed in the last five minutes, or reports trouble.
  uint64_t children = 0;
  TROUPE_RECORD(ActorSummary, path, kind, state, mailbox, processed, restarts, status, rate,
                busy_seconds, handling, handling_seconds, overdue, faulty, children)
};

// Texts ascend, and numbers descend.
TROUPE_ENUM(ActorOrder, path, kind, state, mailbox, processed, rate, busy, restarts)

struct ActorFailure {
  Instant at;
  std::string cause;
  bool was_drill = false;
  TROUPE_RECORD(ActorFailure, at, cause, was_drill)
};

/// A message that an actor has handled. Its content is never kept.
struct TracedMessage {
  uint64_t number = 0;  ///< Among all that the actor has processed.
  Instant at;
  std::string message;
  Duration seconds{};
  std::string state;  ///< After it.
  TROUPE_RECORD(TracedMessage, number, at, message, seconds, state)
};

struct ArmedDeadline {
  std::string name;
  Duration remaining{};
  TROUPE_RECORD(ArmedDeadline, name, remaining)
};

struct ActorDetail {
  ActorSummary summary;
  bool answered = false;  ///< If not, deadlines and messages are unknown.
  std::string last_failure;
  std::vector<ArmedDeadline> deadlines;
  std::vector<std::string> last_messages;  ///< Their types, oldest first.
  std::vector<ActorFailure> failures;      ///< The latest, oldest first.
  TROUPE_RECORD(ActorDetail, summary, answered, last_failure, deadlines, last_messages, failures)
};

}  // namespace troupe
