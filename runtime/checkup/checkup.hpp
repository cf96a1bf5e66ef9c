#pragma once

// What a daemon tells `troupe doctor` about its machine, as the status of an actor.

#include "protocol/records/actor_status.hpp"

namespace troupe::checkup {

// A problem stops work or breaks trust. A warning may come to. A note says what was not checked.
TROUPE_ENUM(Severity, problem, warning, note)

struct Finding {
  Severity severity = Severity::problem;
  std::string check;  ///< Like "disk" or "hooks".
  std::string message;
  std::string remedy;

  bool operator==(const Finding&) const = default;
};

using Findings = std::vector<Finding>;

struct Checkup {
  std::string version;
  std::string config_hash;
  Instant clock;
  Findings findings;

  StatusFields as_fields() const;
  /// Fields that it lacks or does not know, as from another version, are passed over.
  static Checkup from_fields(const StatusFields& fields);
};

/// The path of the actor: a node's, or without one the controller's.
std::string actor_path(const std::optional<std::string>& node);

}  // namespace troupe::checkup
