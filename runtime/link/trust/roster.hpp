#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "protocol/records/record.hpp"

namespace troupe::link {

/// What the store keeps for a name. It holds a key and not a certificate, so renewals write
/// nothing.
struct Enrolment {
  std::string key;  ///< The fingerprint of the one key whose certificates count. Empty: revoked.
  uint64_t revocation = 0;  ///< The number of its latest, counted over the whole cluster.
  TROUPE_RECORD(Enrolment, key, revocation)
};

/// Every name that has ever enrolled.
class Roster {
 public:
  const Enrolment* find(const std::string& node) const {
    const auto found = entries_.find(node);
    return found == entries_.end() ? nullptr : &found->second;
  }
  size_t size() const { return entries_.size(); }
  uint64_t revocations() const { return revocations_; }

  // What to store, and then to `set`.
  Enrolment enrolled(const std::string& node, std::string key) const {
    const auto* before = find(node);
    return {std::move(key), before != nullptr ? before->revocation : 0};
  }
  Enrolment revoked() const { return {.revocation = revocations_ + 1}; }

  void set(const std::string& node, Enrolment enrolment) {
    revocations_ = std::max(revocations_, enrolment.revocation);
    entries_[node] = std::move(enrolment);
  }

 private:
  std::map<std::string, Enrolment> entries_;
  uint64_t revocations_ = 0;
};

}  // namespace troupe::link
