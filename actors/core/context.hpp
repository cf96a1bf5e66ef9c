#pragma once

#include "actors/core/directory.hpp"
#include "actors/core/environment.hpp"
#include "protocol/records/cluster_config.hpp"
#include "protocol/records/ids.hpp"

namespace troupe {

/// What the actors of one daemon share. It outlives them all.
struct Context {
  Environment& environment;
  ClusterConfig config;
  ClusterIdentity cluster;
  Directory directory;
};

}  // namespace troupe
