#include "runtime/cli/inside/actor_text.hpp"

#include <algorithm>

#include "protocol/records/text.hpp"
#include "runtime/cli/inside/measures_text.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/table.hpp"

namespace troupe::cli {
namespace {

std::string status_text(const StatusFields& status) {
  const Overloaded text_of{[](int64_t number) { return std::to_string(number); },
                           [](const std::string& text) { return text; }};
  std::vector<std::string> parts;
  for (const auto& [name, value] : status) {
    parts.insert(name == "trouble" ? parts.begin() : parts.end(),
                 join({name, std::visit(text_of, value)}, "="));
  }
  return join(parts, " ");
}

std::string handling_text(const ActorSummary& actor) {
  return actor.handling ? *actor.handling + " for " + fine_text(actor.handling_seconds) : "";
}

/// What its status does not tell.
std::string ailment_of(const ActorSummary& actor) {
  if (actor.overdue) {
    return "overdue: " + (actor.handling ? "at " + handling_text(actor) : "late for a deadline");
  }
  if (!actor.faulty || actor.status.contains("trouble")) return "";
  return actor.state == "down" ? "faulty: awaits its restart" : "faulty: failed lately";
}

/// The greatest goes first.
int64_t measure_of(const ActorSummary& actor, ActorOrder order) {
  switch (order) {
    case ActorOrder::mailbox: return static_cast<int64_t>(actor.mailbox);
    case ActorOrder::processed: return static_cast<int64_t>(actor.processed);
    case ActorOrder::rate: return static_cast<int64_t>(actor.rate);
    case ActorOrder::busy: return actor.busy_seconds.count();
    case ActorOrder::restarts: return static_cast<int64_t>(actor.restarts);
    default: return 0;
  }
}

std::string_view word_of(const ActorSummary& actor, ActorOrder order) {
  if (order == ActorOrder::kind) return actor.kind;
  return order == ActorOrder::state ? std::string_view{actor.state} : std::string_view{};
}

/// Lines come one by one, so their columns cannot wait to be measured.
std::string trace_columns(const std::vector<std::string>& cells) {
  constexpr std::array<size_t, 5> widths{12, 8, 7, 28, 0};
  std::string line;
  for (size_t i = 0; i < cells.size(); ++i) {
    const auto cell = printable(cells[i]);
    line.append(i == 0 ? 0 : 2, ' ').append(cell);
    line.append(widths.at(i) - std::min(widths.at(i), width_of(cell)), ' ');
  }
  return line;
}

}  // namespace

std::string actor_note(const ActorSummary& actor) {
  auto note = ailment_of(actor);
  if (!note.empty() && !actor.status.empty()) note += "; ";
  return note + status_text(actor.status);
}

std::vector<std::string> actor_cells(const ActorSummary& actor) {
  return {actor.kind,
          actor.state,
          std::to_string(actor.mailbox),
          std::to_string(actor.processed),
          std::to_string(actor.rate) + "/s",
          fine_text(actor.busy_seconds),
          std::to_string(actor.restarts),
          actor_note(actor)};
}

std::string actor_page(const ActorDetail& actor, Instant now) {
  const auto& summary = actor.summary;
  Table facts;
  facts.add_fact("Actor", summary.path);
  facts.add_fact("Kind", summary.kind);
  facts.add_fact("State", summary.state);
  facts.add_fact("Trouble", ailment_of(summary));
  facts.add_fact("Handling", handling_text(summary));
  facts.add_fact("Status", status_text(summary.status));
  facts.add_fact("Mailbox", std::to_string(summary.mailbox));
  facts.add_fact("Processed", std::to_string(summary.processed));
  facts.add_fact("Rate", counted(summary.rate, "message") + " a second");
  facts.add_fact("Busy", fine_text(summary.busy_seconds));
  if (summary.children > 0) facts.add_fact("Children", std::to_string(summary.children));
  if (!actor.answered) facts.add_fact("Answered", "no: it is busy, stuck or restarting");
  for (const auto& deadline : actor.deadlines) {
    facts.add_fact("Deadline", deadline.name + " in " + to_text(deadline.remaining));
  }
  facts.add_fact("Last messages", join(actor.last_messages, ", "));
  facts.add_fact("Restarts", std::to_string(summary.restarts));
  for (const auto& failure : actor.failures) {
    facts.add_fact(failure.was_drill ? "Drill" : "Failure",
                   join({local_text(failure.at, now), failure.cause}, ": "));
  }
  // An older daemon tells only this.
  if (actor.failures.empty()) facts.add_fact("Last failure", actor.last_failure);
  return facts.text();
}

void sort_actors(std::vector<ActorSummary>& actors, ActorOrder order) {
  std::ranges::sort(actors, {}, [order](const ActorSummary& actor) {
    return std::tuple{-measure_of(actor, order), word_of(actor, order),
                      std::string_view{actor.path}};
  });
}

std::string trace_heading() {
  return trace_columns({"TIME", "NUMBER", "TOOK", "MESSAGE", "STATE"});
}

std::string trace_line(const TracedMessage& message) {
  return trace_columns({time_of_day(message.at), std::to_string(message.number),
                        fine_text(message.seconds), message.message, message.state});
}

std::optional<std::string> trace_gap(uint64_t previous, const TracedMessage& message) {
  if (previous == 0 || message.number == previous + 1) return std::nullopt;
  if (message.number <= previous) return "its daemon has restarted";
  return counted(message.number - previous - 1, "message") + " missed";
}

}  // namespace troupe::cli
