#pragma once

// Each command returns its exit code, or throws what went wrong.

#include "runtime/cli/invocation.hpp"

namespace troupe::cli::commands {

int up(const Invocation& call);
int down(const Invocation& call);
int env(const Invocation& call);
int doctor(const Invocation& call);

int submit(const Invocation& call);
int run(const Invocation& call);
int wait(const Invocation& call);

int jobs(const Invocation& call);
int show(const Invocation& call);
int why(const Invocation& call);
int events(const Invocation& call);
int logs(const Invocation& call);

int cancel(const Invocation& call);
int hold(const Invocation& call);
int release(const Invocation& call);
int requeue(const Invocation& call);
int update(const Invocation& call);
int signal(const Invocation& call);

int nodes(const Invocation& call);
int node_show(const Invocation& call);
int node_token(const Invocation& call);
int node_drain(const Invocation& call);
int node_resume(const Invocation& call);
int node_power_up(const Invocation& call);
int node_power_down(const Invocation& call);
int node_revoke(const Invocation& call);
int node_remove(const Invocation& call);
int node_log_level(const Invocation& call);

int token_create(const Invocation& call);
int token_list(const Invocation& call);
int token_revoke(const Invocation& call);

int usage(const Invocation& call);
int actors(const Invocation& call);
int actor_show(const Invocation& call);
int actor_trace(const Invocation& call);
int actor_crash(const Invocation& call);
int evaluations(const Invocation& call);
int metrics(const Invocation& call);
int extensions(const Invocation& call);
int extension_restart(const Invocation& call);
int call(const Invocation& call);
int config_check(const Invocation& call);
int config_show(const Invocation& call);
int config_apply(const Invocation& call);
int config_import(const Invocation& call);

/// Becomes troupe-lab, which has the commands that run actors on a virtual clock.
int in_lab(const Invocation& call);
/// Becomes troupe-console.
int console(const Invocation& call);
/// Becomes trouped, which has the commands that open the store.
int in_daemon(const Invocation& call);

}  // namespace troupe::cli::commands
