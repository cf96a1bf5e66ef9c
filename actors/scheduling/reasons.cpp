#include "actors/scheduling/reasons.hpp"

#include <algorithm>

#include "actors/scheduling/leanings.hpp"
#include "actors/scheduling/shortfall.hpp"
#include "actors/scheduling/windows.hpp"
#include "protocol/records/text.hpp"

namespace troupe {
namespace {

constexpr size_t most_named = 3;

/// Like "; n1: silent for 20s; and 3 more".
std::string closed_nodes(const Ledger& ledger, const Demand& demand) {
  std::string text;
  size_t count = 0;
  for (const auto& [name, node] : ledger.nodes()) {
    if (node.status.schedulable || !suits(demand, node) || ++count > most_named) continue;
    text.append("; ").append(name).append(": ").append(node.status.detail);
  }
  return count > most_named ? text + "; and " + std::to_string(count - most_named) + " more" : text;
}

std::string window_text(const std::string& name, const Claim& claim, const ClusterConfig& config) {
  const auto& window = config.reservations.at(name);
  const auto span = " from " + to_text(window.start) + " to " + to_text(window.end);
  if (name == claim.reservation) return "it may start only in its reservation " + name + ',' + span;
  return std::string{claim.time_limit ? "its time limit" : "having no time limit, it"} +
         " would reach into the reservation " + name + ',' + span;
}

}  // namespace

std::optional<Instant> reserved_start(const Plan& plan, JobId unit) {
  const auto found = std::ranges::find_if(plan.reservations, [&](const Reservation& reserved) {
    return reserved.unit == unit || reserved.job == unit;
  });
  return found == plan.reservations.end() ? std::nullopt : found->at;
}

Reasons::Reasons(const Snapshot& snapshot, const Plan& plan, Instant now)
    : snapshot_{snapshot}, plan_{plan}, now_{now} {}

std::optional<Wait> Reasons::waiting_for_boot(JobId job) const {
  const auto boot = plan_.awaiting_boot.find(job);
  if (boot == plan_.awaiting_boot.end()) return std::nullopt;
  const auto node = snapshot_.ledger.nodes().find(boot->second);
  if (node == snapshot_.ledger.nodes().end()) return std::nullopt;
  return Wait{.reason = WaitReason::node_booting,
              .detail = "it waits for node " + node->first + " (" + node->second.status.detail +
                        "); if the boot fails, it is placed anew",
              .deadline = node->second.status.deadline};
}

std::optional<Wait> Reasons::waiting_for_victims(JobId job) const {
  const auto victims = plan_.awaiting_victims.find(job);
  if (victims == plan_.awaiting_victims.end()) return std::nullopt;
  Wait wait{WaitReason::resources};
  std::vector<std::string> names;
  for (const auto victim : victims->second) {
    const auto booking = snapshot_.ledger.bookings().find(victim);
    if (booking == snapshot_.ledger.bookings().end()) continue;
    if (names.size() <= most_named) {
      names.push_back(names.size() < most_named ? "job " + to_text(booking->second.ref) : "more");
    }
    if (!booking->second.holding.stopping_since) continue;
    wait.expected_start =
        std::max(wait.expected_start, std::optional{booking->second.expected_end});
  }
  if (names.empty()) return std::nullopt;
  wait.detail = "it preempts others, and waits for them to stop: " + join(names, ", ");
  return wait;
}

std::string Reasons::no_usable_node(const Shape& shape) const {
  const auto& ledger = snapshot_.ledger;
  const auto demand = for_user(shape.claim.uid, shape.claim.demand);
  const Resources licences{.counted = snapshot_.config->licenses};
  if (auto lack = licence_shortfall(demand, licences, Measure::capacity)) return *lack;
  return shortfall(demand, idle_rooms(ledger, Among::schedulable), Measure::capacity) +
         ruled_out(demand, ledger, {}, Measure::capacity) + closed_nodes(ledger, demand);
}

std::string Reasons::no_resources(const Shape& shape) const {
  const auto& ledger = snapshot_.ledger;
  auto demand = for_user(shape.claim.uid, shape.claim.demand);
  Leanings{ledger}.exclude_the_crowded(demand, shape.claim.uid);
  Resources licences{.counted = snapshot_.config->licenses};
  licences -= ledger.licences_in_use();
  if (auto lack = licence_shortfall(demand, licences, Measure::free)) return *lack;

  const Windows windows{*snapshot_.config, shape.claim, now_};
  const auto counts = ruled_out(demand, ledger, &windows, Measure::free);
  auto rooms = idle_rooms(ledger, Among::schedulable);
  for (auto& room : rooms) room.free = room.node->free();
  const auto& own = shape.claim.reservation;
  if (!own.empty() && !windows.is_early()) {
    std::erase_if(rooms, [&](const Room& room) {
      const auto* closing = windows.closing(room.node->name());
      return closing != nullptr && *closing == own;
    });
  }
  const auto fits = place(demand, rooms);
  if (fits.empty()) return shortfall(demand, rooms, Measure::free) + counts;
  for (const auto& fit : fits) {
    if (const auto* name = windows.closing(fit.node->name())) {
      return window_text(*name, shape.claim, *snapshot_.config) + counts;
    }
  }
  return plan_.wanted.empty() ? "what it needs has just come free"
                              : "the nodes that are booting will go to jobs ahead of it";
}

std::string Reasons::words_for(const Shape& shape, const Verdict& verdict) const {
  switch (verdict.reason) {
    case WaitReason::throttle:
      return "array " + std::to_string(shape.array) + " may run only " +
             counted(snapshot_.queue.throttle(shape.array).value_or(0), "element") + " at a time";
    case WaitReason::limit: return to_text(*verdict.breach);
    case WaitReason::no_usable_node: return no_usable_node(shape);
    case WaitReason::priority:
      return snapshot_.config->scheduling.backfill == Backfill::none
                 ? "it fits, but jobs start strictly in order"
                 : "it fits, but could delay a job ahead of it";
    default: return no_resources(shape);
  }
}

std::string Reasons::place_in_line(JobId unit, const Queue::Place& place, WaitReason reason) const {
  const auto& shape = place.shape->second;
  const auto& [job, waiter] = *place.waiter;
  const Reservation* ahead = nullptr;
  for (const auto& reserved : plan_.reservations) {
    const bool is_own = reserved.unit == unit || reserved.job == unit;
    if (is_own && ahead == nullptr) return "; it is first in line";
    if (is_own) break;
    const bool is_same_line = reserved.line == line_of(shape) && !reserved.awaits_window;
    // It may be held up by any reservation that shares its nodes.
    if (is_same_line || (reason == WaitReason::priority && ahead == nullptr)) ahead = &reserved;
  }
  if (ahead == nullptr) return "";
  if (ahead->job == job) return "; earlier elements of its array are ahead";
  const auto own = priority_of(shape, waiter.submitted_at, snapshot_.config->priority, now_);
  return "; job " + to_text(ahead->ref) + " is ahead, as " + why_ahead(ahead->priority, own);
}

std::optional<Wait> Reasons::of(JobId unit) {
  const auto job = snapshot_.queue.job_of(unit);
  if (!job) return std::nullopt;
  const auto& place = *snapshot_.queue.find(*job);
  auto wait = waiting_for_boot(*job);
  if (!wait) wait = waiting_for_victims(*job);
  if (!wait) wait = waiting_with_shape(unit, place);
  if (!wait) return std::nullopt;
  wait->priority = priority_of(place.shape->second, place.waiter->second.submitted_at,
                               snapshot_.config->priority, now_);
  return wait;
}

std::optional<Wait> Reasons::in_brief(JobId unit) {
  const auto job = snapshot_.queue.job_of(unit);
  if (!job) return std::nullopt;
  if (plan_.awaiting_boot.contains(*job) || plan_.awaiting_victims.contains(*job)) return of(unit);
  const auto* verdict = verdict_on(snapshot_.queue.find(*job)->shape->second);
  if (verdict == nullptr) return std::nullopt;
  return Wait{verdict->reason};
}

const Verdict* Reasons::verdict_on(const Shape& shape) {
  if (verdicts_.empty()) {
    for (const auto& [id, verdict] : plan_.verdicts) verdicts_.try_emplace(id, &verdict);
  }
  const auto judged = verdicts_.find(shape.id);
  return judged == verdicts_.end() ? nullptr : judged->second;
}

std::optional<Wait> Reasons::waiting_with_shape(JobId unit, const Queue::Place& place) {
  const auto& shape = place.shape->second;
  const auto* verdict = verdict_on(shape);
  if (verdict == nullptr) return std::nullopt;
  const auto reason = verdict->reason;

  auto& words = words_[shape.id];
  if (words.empty()) words = words_for(shape, *verdict);
  Wait wait{.reason = reason, .detail = words, .expected_start = reserved_start(plan_, unit)};
  if (reason == WaitReason::resources || reason == WaitReason::priority) {
    wait.detail += place_in_line(unit, place, reason);
  }
  if (verdict->breach) wait.limit = verdict->breach->kind;
  return wait;
}

}  // namespace troupe
