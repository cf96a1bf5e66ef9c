#pragma once

#include <functional>
#include <memory>

#include "protocol/records/cluster_config.hpp"
#include "protocol/records/node.hpp"
#include "runtime/link/transport/dialer.hpp"
#include "runtime/posix/home.hpp"

namespace troupe {

struct DaemonSettings {
  Home home;
  std::optional<ClusterConfig> config;  ///< From --config.
  std::optional<NodeFacts> node;
  uint64_t jobs_open_files = 0;
  std::function<void()> shut_down;
  std::optional<link::HostPort> listen;
  Duration certificate_lifetime{};
  /// Set, and enrolled, for a daemon that joins another. That one has a node and no controller.
  std::shared_ptr<link::Dialer> dialer;
  std::string http_url;
};

}  // namespace troupe
