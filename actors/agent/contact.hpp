#pragma once

#include <map>
#include <set>

#include "protocol/records/link.hpp"

namespace troupe {

/// A node's contact with its controller, which renews the leases of the attempts that set
/// `stop_after_disconnect`.
class Contact {
 public:
  /// A session begins, with these steps in the spool.
  void on_survey(const Survey& survey);
  void on_order(const Order& order);
  void on_heard(const HeartbeatHeard& heard) { at_ = std::max(at_, heard.sent_at); }

  /// When the latest heartbeat that the controller has heard was sent.
  Duration at() const { return at_; }
  /// Not before the controller has confirmed or dropped every attempt of the spool: one that it
  /// has given up must run out.
  bool renews_leases() const { return unconfirmed_.empty() && at_ > Duration::zero(); }
  /// Short enough that one late heartbeat ends no lease.
  Duration heartbeat_interval(const Timeouts& timeouts) const;

 private:
  Duration at_{};
  std::set<AttemptId> unconfirmed_;
  std::map<AttemptId, Duration> leases_;
};

}  // namespace troupe
