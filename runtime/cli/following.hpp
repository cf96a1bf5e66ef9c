#pragma once

// What `wait`, `run` and `logs -f` share: they stay with a job for as long as it takes.

#include "runtime/cli/output.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli {

/// Makes `client` outlast a restart of the daemon or controller, and say so. `status` must outlive
/// its calls.
void ride_out_restarts(client::Client& client, StatusLine& status);

/// How long to await a job between looks at its output: briefly while some flows, and longer the
/// longer it has been quiet.
class Pace {
 public:
  Duration next(bool output_flowed);

 private:
  unsigned quiet_rounds_ = 0;
};

}  // namespace troupe::cli
