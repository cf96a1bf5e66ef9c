#pragma once

#include "runtime/client/client.hpp"

namespace troupe::cli {

/// Cancels the jobs of a daemon that is about to stop: all on a controller, else those on its node.
/// Waits a bounded time for them. False, after saying why, if some may be left.
bool clear_jobs(client::Client& client, const api::DaemonInfo& daemon);

}  // namespace troupe::cli
