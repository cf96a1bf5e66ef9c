#pragma once

#include "protocol/records/api.hpp"

namespace troupe::api {

/// Whether carrying it out twice comes to the same as once.
inline bool is_idempotent(const Request& request) {
  if (const auto* act = std::get_if<Act>(&request)) {
    return !std::holds_alternative<command::Signal>(act->command) &&
           !std::holds_alternative<command::Requeue>(act->command);
  }
  return !std::holds_alternative<CrashActor>(request) &&
         !std::holds_alternative<CallExtension>(request) &&
         !std::holds_alternative<Shutdown>(request);
}

}  // namespace troupe::api
