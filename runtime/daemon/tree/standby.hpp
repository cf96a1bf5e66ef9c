#pragma once

#include <mutex>

#include "runtime/daemon/tree/settings.hpp"
#include "runtime/gateway/socket/call.hpp"
#include "runtime/link/transport/listener.hpp"
#include "runtime/link/trust/authority.hpp"
#include "runtime/store/engine/postgres/store.hpp"

namespace troupe {

/// What a controller knows and says while it is not the active one. `serve` is for any thread, and
/// the rest for one.
class Standby {
 public:
  /// Opens the port, or throws.
  explicit Standby(DaemonSettings settings);

  const std::shared_ptr<const Fd>& port() const { return port_; }

  /// Whether the request is about this process, and so needs no controller.
  static bool answers(const api::Request& request);
  /// Refuses the others, with the reason why it stands by.
  void serve(const Call& call) const;

  /// Reads what it must know even while the database is away. Throws StoreError.
  void study_store();
  // With either of these, it tells the nodes that come to its port to try another.
  void note_active(const postgres::Claimant& active);
  void note_trouble(const std::string& trouble);
  /// Leaves the port to this process's controller.
  void step_aside();

  void warn_at_start();
  /// Enrolled with the controller at that address, by a token of its own making. Null if that
  /// cannot be done for now.
  std::shared_ptr<link::Dialer> dialer_for(const std::string& address);

 private:
  enum class Cause { changing, another_is_active, another_is_unreachable, trouble };

  void note(Cause cause, const std::string& reason);
  void turn_away(link::Arrival& arrival) const;

  const DaemonSettings settings_;
  std::shared_ptr<const Fd> port_;
  std::unique_ptr<StorageReader> store_;
  std::shared_ptr<const link::Authority> authority_;
  std::string enrolment_trouble_;

  mutable std::mutex mutex_;
  Cause cause_ = Cause::changing;
  std::string reason_;
  ClusterIdentity cluster_;
  ClusterConfig config_;

  std::optional<link::Listener> doorman_;
};

}  // namespace troupe
