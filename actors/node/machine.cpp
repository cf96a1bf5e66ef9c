#include "actors/node/machine.hpp"

#include "protocol/records/text.hpp"

namespace troupe {

NodeMachine::NodeMachine(NodeRecord record, const Timeouts& timeouts, Instant now)
    : timeouts_{timeouts}, status_{.record = std::move(record)} {
  derive(now);
}

void NodeMachine::on_hello(const Hello& hello, Instant now) {
  status_.record.facts = hello.facts;
  status_.incarnation = hello.incarnation;
  in_session_ = has_joined_ = true;
  silence_ = {};
  derive(now);
}

void NodeMachine::on_heartbeat(const Heartbeat& heartbeat, Instant now) {
  status_.config_hash = heartbeat.config_hash;
  stuck_ = heartbeat.stuck;
  silence_ = {};
  derive(now);
}

void NodeMachine::on_session_closed(Instant now) {
  in_session_ = false;
  derive(now);
}

void NodeMachine::on_tick(Instant now) {
  silence_ += timeouts_.heartbeat;
  derive(now);
}

std::string NodeMachine::loss() const {
  return "node " + status_.record.facts.name + " was silent for " + to_text(timeouts_.lost);
}

void NodeMachine::derive(Instant now) {
  status_.liveness = !has_joined_ || is_lost()           ? Liveness::absent
                     : silence_ > timeouts_.unresponsive ? Liveness::unresponsive
                                                         : Liveness::responding;
  auto& record = status_.record;
  record.health = stuck_.descriptions.empty() ? Health::ok : Health::quarantined;
  status_.schedulable = in_session_ && status_.liveness == Liveness::responding &&
                        record.health == Health::ok && record.intent == Intent::open;
  if (auto text = detail(); text != status_.detail) {
    status_.detail = std::move(text);
    status_.since = now;
  }
}

std::string NodeMachine::detail() const {
  if (is_lost()) return "silent for over " + to_text(timeouts_.lost) + ", so its jobs were lost";
  if (!has_joined_) return "it has not joined since the controller started";
  if (status_.liveness == Liveness::unresponsive) {
    return "silent for over " + to_text(timeouts_.unresponsive) + "; its jobs are lost after " +
           to_text(timeouts_.lost);
  }
  if (!in_session_) return "its session has closed, and it has yet to open another";
  if (!stuck_.descriptions.empty()) {
    return "it returns once these are gone, which SIGKILL has not ended: " +
           join(stuck_.descriptions, ", ");
  }
  return "open for work";
}

}  // namespace troupe
