#pragma once

// What the commands that act on several jobs or nodes share.

#include "runtime/cli/views/effect.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli {

/// Sends one request for each target. A refusal for one spares no other.
class Acting {
 public:
  template <class Request>
  void on(const std::string& target, Request request) {
    try {
      note({target, true, client_.call(std::move(request)).note});
    } catch (const client::Refused& refusal) {
      // Waiting for an absent controller once for each of a thousand targets would take hours.
      if (refusal.kind == RefusalKind::unavailable) client_.set_patience({.retries = {}});
      note({target, false, refusal.what()});
    }
  }

  /// Gives the exit code.
  int conclude(bool json) const;

 private:
  void note(Effect effect);

  client::Client client_;
  std::vector<Effect> effects_;
};

}  // namespace troupe::cli
