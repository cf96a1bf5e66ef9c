#pragma once

// The embedded engine. docs/state.md describes its files.

#include "runtime/store/engine/storage.hpp"

namespace troupe {

/// Opens the store in `folder`, or creates it. Throws StoreError for one that is damaged, foreign
/// or newer, and leaves it as it is.
std::unique_ptr<Storage> open_sqlite_store(const std::string& folder);

/// A read-only connection of its own to a store that `open_sqlite_store` has opened.
std::unique_ptr<StorageReader> open_sqlite_reader(const std::string& folder);

}  // namespace troupe
