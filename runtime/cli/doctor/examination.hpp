#pragma once

#include "protocol/records/api.hpp"
#include "runtime/cli/doctor/diagnosis.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli::doctor {

/// Has the daemon that answered with `daemon`, the controller and every node examine themselves.
void examine_cluster(client::Client& client, const api::DaemonInfo& daemon, Diagnosis& diagnosis);

/// Looks for what would keep a daemon from starting in `home`, or from working there.
void examine_idle_machine(const Home& home, Diagnosis& diagnosis);

/// The cluster does not know its standbys, so one is examined only from its own machine.
void examine_if_standby(const Home& home, const api::DaemonInfo& daemon, Diagnosis& diagnosis);

}  // namespace troupe::cli::doctor
