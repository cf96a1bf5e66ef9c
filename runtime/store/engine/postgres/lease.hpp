#pragma once

// Which controller may write. The lease is a row, judged by the database's clock, and each taking
// of it begins an epoch. docs/standby.md has the argument.

#include <atomic>

#include "runtime/store/engine/postgres/database.hpp"

namespace troupe::postgres {

struct Claimant {
  /// The same for two processes only if the earlier one has certainly ended. It may be empty.
  std::string seat;
  std::string name;         ///< For people.
  std::string address;      ///< Where it accepts nodes. Empty if it does not.
  ClusterIdentity cluster;  ///< Of a holder.
};

/// One holding of the lease, for any thread. It ends, for good, before the database's does.
class Tenure {
 public:
  Tenure(Url url, Duration lease_time, ClusterIdentity cluster, Duration asked_at);

  /// A clock that also counts the time for which the machine was suspended.
  static Duration clock();

  bool is_held() const;
  /// The database has granted a renewal that was asked for then.
  void extend(Duration asked_at);
  void end() { until_ = Duration::zero(); }

  const Url url;
  const Duration lease_time;
  const ClusterIdentity cluster;

 private:
  mutable std::atomic<Duration> until_;
};

/// A connection for the lease alone, for one thread at a time. Everything throws StoreError.
class Lease {
 public:
  /// Creates the store if the database has none.
  Lease(const Url& url, Duration time);

  /// Empty if the lease is free.
  std::optional<Claimant> holder();
  /// Null if it is not free. A lease from the claimant's own seat counts as free.
  std::shared_ptr<Tenure> take(const Claimant& claimant);
  /// Ends the tenure if another epoch has begun.
  void renew(Tenure& tenure);
  void release(Tenure& tenure);

 private:
  Url url_;
  Duration time_;
  Database database_;
};

/// Locks the cluster's row until the transaction ends, so that no epoch can begin meanwhile.
/// Returns the present one.
uint64_t lock_epoch(sql::Database& database);

/// Ends the other sessions that hold that lock, if this is the epoch and the server allows it. A
/// client that stops halfway through sending is not idle, so no timeout would.
void evict_writers(sql::Database& database, uint64_t epoch);

}  // namespace troupe::postgres
