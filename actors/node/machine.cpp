#include "actors/node/machine.hpp"

#include <utility>

#include "actors/node/declared.hpp"
#include "protocol/records/text.hpp"

namespace troupe {
namespace {

/// A node may still hold an earlier machine's probe, whose number must not come again.
uint32_t first_probe_number(Instant now) {
  return static_cast<uint32_t>(now.time_since_epoch() / std::chrono::milliseconds{10});
}

}  // namespace

NodeMachine::NodeMachine(NodeRecord record, std::shared_ptr<const ClusterConfig> config,
                         uint64_t first_serial, Instant now)
    : record_{std::move(record)},
      config_{std::move(config)},
      serial_{first_serial},
      first_serial_{first_serial},
      power_{record_, first_serial},
      health_{record_, first_probe_number(now)} {
  amend();
  derive(now);
}

void NodeMachine::amend() {
  auto fresh = amended(record_, *config_);
  // A node that leaves its pool counts as on, and one that enters a pool unseen as off.
  if (fresh.pool.empty()) {
    power_ = {{.power = Power::on}, power_.serial() + 1};
  } else if (!record_.has_joined && power_.power() == Power::on) {
    power_ = {{.power = Power::off}, power_.serial() + 1};
  }
  lasting_warnings_ = fresh.record.facts.warnings;
  status_.record.facts = std::move(fresh.record.facts);
  status_.partitions = std::move(fresh.partitions);
  status_.in_any_partition = fresh.in_any_partition;
  status_.pool = std::move(fresh.pool);
  status_.weight = fresh.weight;
}

void NodeMachine::on_config(std::shared_ptr<const ClusterConfig> config) {
  // Its silence so far was within the timeouts that it knew.
  if (is_heard() || (!was_heard_ && !is_lost())) heard_at_ = clock_;
  config_ = std::move(config);
  amend();
}

void NodeMachine::on_hello(const Hello& hello) {
  record_.facts = hello.facts;
  record_.has_joined = true;
  record_.declared = declared_size(record_.facts.name, *config_);
  health_.on_new_session(clock_);
  status_.incarnation = hello.incarnation;
  // It counts as in session from its first heartbeat, which tells of its health.
  in_session_ = is_revoked_ = is_leaving_ = false;
  heard_at_ = clock_;
  amend();
}

void NodeMachine::on_heartbeat(const Heartbeat& heartbeat) {
  if (is_revoked_) return;
  status_.config_hash = heartbeat.config_hash;
  in_session_ = was_heard_ = true;
  heard_at_ = clock_;
  health_.on_heartbeat(heartbeat, clock_);
  if (const auto view = power_view()) power_.on_heartbeat(*view);
}

void NodeMachine::on_occupancy(const Occupancy& occupancy) {
  if (occupancy.serial == serial_) occupancy_ = occupancy;
}

void NodeMachine::on_power(const PowerProgress& progress) {
  if (const auto view = power_view()) power_.on_progress(progress, *view);
}

Result<api::Done> NodeMachine::on_command(const node_command::Any& command, Instant now) {
  using namespace node_command;
  const auto name = "node " + record_.facts.name;
  const bool is_up = std::holds_alternative<PowerUp>(command);
  if (const auto* drain = std::get_if<Drain>(&command)) {
    if (record_.intent == Intent::open) {
      record_.intent = Intent::draining;
      // The scheduler has told it nothing lately, unless it saves power.
      ++serial_;
      occupancy_.reset();
    }
    record_.drain_reason = drain->reason;
    record_.drain_deadline.reset();
    if (drain->deadline) record_.drain_deadline = now + *drain->deadline;
  } else if (std::holds_alternative<Resume>(command)) {
    record_.intent = Intent::open;
    record_.drain_reason.clear();
    record_.drain_deadline.reset();
    is_leaving_ = false;
    health_.pardon();
    if (!health_.is_ok()) return api::Done{name + " stays " + health_.detail()};
  } else if (std::holds_alternative<Leave>(command)) {
    is_leaving_ = true;
  } else if (std::holds_alternative<Revoke>(command)) {
    is_revoked_ = true;
    in_session_ = false;
  } else if (std::holds_alternative<Remove>(command)) {
    if (is_heard())
      return Refusal{RefusalKind::wrong_state, name + " is running; stop or revoke it"};
    record_.has_joined = false;
    record_.facts = {record_.facts.name};
    amend();
  } else if (is_up || std::holds_alternative<PowerDown>(command)) {
    if (status_.pool.empty()) {
      return Refusal{RefusalKind::wrong_state,
                     name + " has no power programs; name a [power] pool in its [[nodes]] entry"};
    }
    is_up ? power_.ask_up(is_lost()) : power_.ask_down();
    if (power_.power() == (is_up ? Power::on : Power::off) && !(is_up && is_lost())) {
      return api::Done{name + " is " + std::string{name_of(power_.power())} + " already"};
    }
  }
  return api::Done{};
}

std::optional<PowerView> NodeMachine::power_view() const {
  const auto pool = config_->power.find(status_.pool);
  if (pool == config_->power.end()) return std::nullopt;
  return PowerView{pool->second, clock_,    is_heard(), is_lost(), record_.intent == Intent::open,
                   is_vacant(),  occupancy_};
}

std::optional<AttemptId> NodeMachine::settle(Instant now) {
  const bool begins_probe = is_heard() && health_.begins_probe(*config_, clock_);
  derive(now);
  if (record_.intent == Intent::draining && is_vacant()) record_.intent = Intent::drained;
  while (const auto view = power_view()) {
    if (!power_.step(*view)) break;
    if (power_.power() == Power::off) health_.on_power_off(config_->health);
    derive(now);
  }
  derive(now);
  return begins_probe ? std::optional{health_.probe()} : std::nullopt;
}

void NodeMachine::derive(Instant now) {
  if (std::exchange(record_.power, power_.power()) != power_.power()) amend();
  record_.is_suspend_owed = power_.is_suspend_owed();
  record_.power_down_asked = power_.is_down_asked();
  record_.health = health_.is_ok() ? Health::ok : Health::quarantined;
  record_.quarantine_cause = health_.cause();
  is_past_drain_deadline_ = record_.drain_deadline && *record_.drain_deadline <= now;

  auto facts = std::move(status_.record.facts);
  facts.warnings = lasting_warnings_;
  if (!power_.warning().empty()) facts.warnings.push_back(power_.warning());
  status_.record = record_;
  status_.record.facts = std::move(facts);

  const bool is_on = record_.power == Power::on;
  const bool is_expected = is_on ? was_heard_ && !is_lost() : is_heard();
  status_.liveness = !is_expected                                 ? Liveness::absent
                     : silence() > config_->timeouts.unresponsive ? Liveness::unresponsive
                                                                  : Liveness::responding;
  status_.in_session = in_session_;
  status_.failed_boots = power_.failed_boots();
  const bool is_schedulable = record_.intent == Intent::open && health_.is_ok() &&
                              power_.allows_work() && (!is_on || (is_heard() && !is_leaving_));
  if (std::exchange(status_.schedulable, is_schedulable) != is_schedulable) {
    ++serial_;
    occupancy_.reset();
  }

  const auto due = is_on ? health_.due() : power_.due();
  status_.deadline = due && *due > clock_ ? std::optional{now + *due - clock_} : std::nullopt;
  if (auto text = detail(); text != status_.detail) {
    status_.detail = std::move(text);
    status_.since = now;
  }
}

Duration NodeMachine::time_to_next_step(Instant now) const {
  const auto& timeouts = config_->timeouts;
  auto soonest = timeouts.heartbeat;
  const auto consider = [&](std::optional<Duration> due) {
    if (due && *due > clock_) soonest = std::min(soonest, *due - clock_);
  };
  consider(power_.due());
  consider(health_.due());
  if (record_.drain_deadline) consider(clock_ + (*record_.drain_deadline - now));
  return soonest;
}

std::optional<PowerWish> NodeMachine::power_wish() const {
  if (status_.pool.empty()) return std::nullopt;
  // A boot from before a restart may well have worked, and its node be about to dial again.
  const bool may_be_up = power_.serial() == first_serial_ && record_.power == Power::booting &&
                         clock_ < 2 * config_->timeouts.heartbeat;
  return PowerWish{record_.facts.name, status_.pool, power_.serial(),
                   may_be_up ? std::nullopt : power_.wish()};
}

std::optional<std::string> NodeMachine::eviction() const {
  const auto node = [this] { return "node " + record_.facts.name; };
  if (is_revoked_) return node() + " was revoked";
  if (is_lost()) return node() + " was silent for " + to_text(config_->timeouts.lost);
  if (!is_past_drain_deadline_) return std::nullopt;
  const auto& reason = record_.drain_reason;
  return node() + " reached its deadline for draining" + (reason.empty() ? "" : ": " + reason);
}

std::string NodeMachine::liveness_detail() const {
  const auto& timeouts = config_->timeouts;
  if (record_.power != Power::on) return "";
  if (is_leaving_) return "its daemon was told to stop";
  if (is_heard()) return "";
  if (is_revoked_) return "revoked; it can join again with a new token";
  if (!record_.has_joined) return "it has never joined";
  if (is_lost()) return "silent for over " + to_text(timeouts.lost) + ", so any jobs were lost";
  if (!was_heard_) return "it has not joined since the controller started";
  if (silence() <= timeouts.unresponsive) return "between sessions";
  return "silent for over " + to_text(timeouts.unresponsive) + "; its jobs are lost after " +
         to_text(timeouts.lost);
}

std::string NodeMachine::detail() const {
  std::vector<std::string> parts{liveness_detail(), power_.detail(), health_.detail()};
  if (record_.intent != Intent::open) {
    auto& drain = parts.emplace_back(name_of(record_.intent));
    if (!record_.drain_reason.empty()) drain += " (" + record_.drain_reason + ')';
    drain += " until `troupe node resume " + record_.facts.name + '`';
  } else if (status_.schedulable && record_.power == Power::off) {
    parts.emplace_back("it boots when a job needs it");
  }
  std::erase(parts, "");
  return parts.empty() ? "open for work" : join(parts, "; ");
}

}  // namespace troupe
