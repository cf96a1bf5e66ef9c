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
  TROUPE_RECORD(ActorSummary, path, kind, state, mailbox, processed, restarts, status)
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
  TROUPE_RECORD(ActorDetail, summary, answered, last_failure, deadlines, last_messages)
};

}  // namespace troupe
