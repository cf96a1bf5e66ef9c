#pragma once

#include <memory>

#include "protocol/records/cluster_config.hpp"
#include "protocol/records/node.hpp"
#include "runtime/gateway/socket/call.hpp"
#include "runtime/posix/home.hpp"

namespace troupe {

/// The actor system and its supervision tree.
class Daemon {
 public:
  struct Settings {
    Home home;
    ClusterConfig config;
    std::optional<NodeFacts> node;
    uint64_t jobs_open_files = 0;
    std::function<void()> shut_down;
  };

  /// Throws if the store cannot be opened.
  explicit Daemon(const Settings& settings);
  /// Stops every actor, last first.
  ~Daemon();

  /// Whether it has taken up all its jobs and its node has joined. Throws if it never will.
  bool is_ready();
  /// From any thread.
  void serve(Call call);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace troupe
