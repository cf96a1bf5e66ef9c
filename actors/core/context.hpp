#pragma once

#include "actors/core/directory.hpp"
#include "actors/core/environment.hpp"
#include "actors/meters.hpp"
#include "protocol/records/link.hpp"

namespace troupe {

/// The configuration in force. Hold on to what `get` gives for as long as it is used.
class LiveConfig {
 public:
  std::shared_ptr<const ClusterConfig> get() const {
    const std::scoped_lock lock{mutex_};
    return config_;
  }
  Welcome welcome() const {
    const std::scoped_lock lock{mutex_};
    return {config_, hash_};
  }
  void set(std::shared_ptr<const ClusterConfig> config) {
    auto hash = hash_of(*config);
    const std::scoped_lock lock{mutex_};
    config_ = std::move(config);
    hash_ = std::move(hash);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const ClusterConfig> config_ = std::make_shared<const ClusterConfig>();
  std::string hash_ = hash_of(*config_);
};

/// What the actors of one daemon share. It outlives them all.
struct Context {
  Environment& environment;
  LiveConfig config;
  ClusterIdentity cluster;
  Directory directory;
  Meters meters;
};

}  // namespace troupe
