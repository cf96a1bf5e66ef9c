#pragma once

#include <functional>
#include <memory>

#include "protocol/records/cluster_config.hpp"
#include "protocol/records/node.hpp"
#include "runtime/link/transport/dialer.hpp"
#include "runtime/posix/home.hpp"

namespace troupe {

namespace postgres {
class Tenure;
}

struct DaemonSettings {
  Home home;
  std::optional<ClusterConfig> config;  ///< From --config.
  std::optional<NodeFacts> node;
  uint64_t jobs_open_files = 0;
  std::function<void()> shut_down;
  std::optional<link::HostPort> listen;
  Duration certificate_lifetime{};
  std::optional<Duration> keep_history;

  std::optional<std::string> store_url;  ///< From --store. It may hold a password.
  Duration lease_time{};
  std::function<void(const std::string&)> warn;  ///< Only until the daemon is ready.
  // A Succession sets these for its turns as the active controller.
  std::shared_ptr<postgres::Tenure> tenure;
  std::shared_ptr<const Fd> port;
  bool takes_over = false;  ///< It has stood by, so --config has had its say.

  /// Set, and enrolled, for a daemon that joins another. That one has no controller.
  std::shared_ptr<link::Dialer> dialer;
  std::string http_url;
};

}  // namespace troupe
