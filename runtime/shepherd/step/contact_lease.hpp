#pragma once

#include "protocol/records/job.hpp"
#include "runtime/shepherd/spool/contact_file.hpp"

namespace troupe::shepherd {

/// How long a step may run on without contact between its node and the controller.
class ContactLease {
 public:
  ContactLease(ContactFile& contact, const Policies& policies);

  /// As far as is known; `never` for a step without a lease.
  Deadline runs_out_at() const;
  /// Why the step must stop, if it must.
  std::optional<StopRequest> lapse(Deadline now);

 private:
  ContactFile& contact_;
  std::optional<Duration> length_;
};

}  // namespace troupe::shepherd
