#pragma once

#include "protocol/records/api.hpp"
#include "runtime/cli/doctor/diagnosis.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli::doctor {

/// Has the daemon that answered with `daemon`, the controller and every node examine themselves.
void examine_cluster(client::Client& client, const api::DaemonInfo& daemon, Diagnosis& diagnosis);

/// Looks for what would keep a daemon from starting in `home`, or from working there.
void examine_idle_machine(const Home& home, Diagnosis& diagnosis);

}  // namespace troupe::cli::doctor
