#pragma once

// What the controller measures, in words, for the commands and the console.

#include "protocol/records/api.hpp"

namespace troupe::cli {

/// Like `to_text`, but down to "40us".
std::string fine_text(Duration duration);
/// Like "09:30:05.120", in the caller's time zone.
std::string time_of_day(Instant instant);

uint64_t jobs_in(const Metrics& metrics, JobState state);
uint64_t jobs_ended(const Metrics& metrics);
/// The page of `troupe metrics`.
std::string metrics_page(const Metrics& metrics);

inline constexpr auto evaluation_headings = std::to_array<std::string_view>(
    {"PASS", "TIME", "TOOK", "PLACED", "RESERVED", "PREEMPTING", "BOOTING", "SHAPES LEFT WAITING"});
std::vector<std::string> evaluation_cells(const EvaluationSummary& evaluation);
/// Two lines for each: who waits, and why.
std::string waiting_text(const std::vector<WaitingShape>& shapes);

}  // namespace troupe::cli
