#pragma once

// Actors in words, for the commands and the console.

#include "protocol/records/api.hpp"

namespace troupe::cli {

/// Whether it is stuck, late or faulty, and else its status.
std::string actor_note(const ActorSummary& actor);
/// KIND, STATE, MAILBOX, PROCESSED, RATE, BUSY, RESTARTS and STATUS.
std::vector<std::string> actor_cells(const ActorSummary& actor);
/// The page of `troupe actor show`.
std::string actor_page(const ActorDetail& actor, Instant now);

/// Puts several daemons' actors in the order in which each daemon lists its own.
void sort_actors(std::vector<ActorSummary>& actors, ActorOrder order);

std::string trace_heading();
std::string trace_line(const TracedMessage& message);
/// A sentence if messages are missing between the one numbered `previous` and this one.
std::optional<std::string> trace_gap(uint64_t previous, const TracedMessage& message);

}  // namespace troupe::cli
