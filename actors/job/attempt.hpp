#pragma once

// One attempt's way, from the offer of nodes to its outcome. A node's report states all that the
// node knows, and the job answers with the order that it still owes, so either may be lost.

#include "actors/job/machine.hpp"

namespace troupe::attempt {

void on_offer(Turn& turn, const Offer& offer);
void on_report(Turn& turn, const NodeReport& from_node);
void on_node_lost(Turn& turn, const NodeLost& lost);
void on_preempt(Turn& turn, const Preempt& order);
void on_overdue(Turn& turn);

/// Takes up the latest attempt, whatever its nodes have or have not been told.
void resume(Turn& turn);
void repeat_orders(Turn& turn);
/// Sends an order to the node that runs the live attempt's program.
void send(Turn& turn, order::Any what);

/// Ends the live attempt early; at once if its program cannot have started.
void stop(Turn& turn, const StopRequest& request);
/// Records the live attempt's end and frees its nodes. `usage` is without its job steps'. The
/// caller decides what follows.
void end(Turn& turn, const Outcome& outcome, const Usage& usage, Instant at);

/// How long the live attempt's present stage should take at most, if it waits for a node.
std::optional<Duration> allowance(const Job& job, const Timeouts& timeouts);

/// From TERM to KILL: the job's own, as far as it is allowed, or the cluster's.
Duration kill_timeout_of(const JobSpec& spec, const Timeouts& timeouts);

}  // namespace troupe::attempt
