#pragma once

#include "runtime/link/trust/authority.hpp"
#include "runtime/store/engine/storage.hpp"

namespace troupe {

/// Null if the cluster has none yet. Throws StoreError.
std::shared_ptr<const link::Authority> find_authority(StorageReader& storage);

/// The cluster's authority, made and stored at the first call. Throws StoreError.
std::shared_ptr<const link::Authority> stored_authority(Storage& storage, Instant now);

}  // namespace troupe
