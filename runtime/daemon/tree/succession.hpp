#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "runtime/daemon/tree/daemon.hpp"
#include "runtime/daemon/tree/standby.hpp"

namespace troupe {

/// A controller on a shared store: active while it holds the lease, and standing by otherwise.
/// Each turn is a Daemon of its own, so nothing but the store passes from one to the next.
class Succession {
 public:
  /// Throws if the store or the port cannot be opened.
  explicit Succession(DaemonSettings settings);
  /// Hands the lease over, once every actor has stopped.
  ~Succession();

  /// Whether it has become active or a standby. Throws if it never will.
  bool is_ready();
  /// From any thread.
  void serve(Call call);

 private:
  /// Who takes calls.
  struct Post {
    Daemon* daemon = nullptr;
    std::shared_ptr<postgres::Tenure> tenure;  ///< Null unless the daemon is the active controller.
  };

  void run(const std::stop_token& stop);
  void reign(const std::shared_ptr<postgres::Tenure>& tenure, const std::stop_token& stop);
  void act_as_controller(const std::shared_ptr<postgres::Tenure>& tenure,
                         const std::stop_token& stop);
  void keep_renewing(postgres::Tenure& tenure, const std::stop_token& stop);
  void stand_by(const postgres::Claimant& active, const std::stop_token& stop);
  void follow(const std::string& address, const std::stop_token& stop);
  void stop_following();
  void appoint(Post post);
  void pause(Duration time, const std::stop_token& stop);

  DaemonSettings settings_;
  postgres::Claimant self_;
  postgres::Lease lease_;
  Standby standby_;
  /// A standby's node, and its way to pass calls on.
  std::unique_ptr<Daemon> follower_;
  std::string followed_;
  std::atomic<bool> has_started_ = false;

  std::mutex mutex_;
  std::condition_variable_any paused_;
  Post post_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace troupe
