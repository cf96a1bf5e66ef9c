#pragma once

#include "runtime/store/engine/storage.hpp"

namespace troupe {

/// The configuration that a controller starts with. `from_file` wins, and is stored, only if the
/// last start was given something else, so a plain restart does not undo a `troupe config apply`.
/// A full disk does not stop it. Throws StoreError if it needs a document that cannot be read.
ClusterConfig config_at_start(Storage& storage, const std::optional<ClusterConfig>& from_file);

/// Empty if none is stored, or it is damaged.
std::optional<ClusterConfig> config_in_force(StorageReader& storage);
/// Whether a start with this file would change the configuration in force.
bool would_replace_config(StorageReader& storage, const ClusterConfig& from_file);

}  // namespace troupe
