#pragma once

// Backups are store files of the embedded engine, with a checksum. docs/state.md describes them.

#include <variant>

#include "runtime/store/engine/postgres/url.hpp"
#include "runtime/store/engine/storage.hpp"

namespace troupe::backup {

/// A folder, or a database.
using Place = std::variant<std::string, postgres::Url>;

/// What a store holds.
struct Contents {
  std::string store;
  std::string cluster;
  uint64_t jobs = 0;  ///< An array counts once.
  uint64_t unfinished = 0;
  JobId next_job_id = 0;
  TROUPE_RECORD(Contents, store, cluster, jobs, unfinished, next_job_id)
};

struct RestoreOptions {
  bool replaces = false;
  bool holds_pending_jobs = false;
  uint64_t skipped_ids = 10'000'000;
};

// Both throw std::runtime_error, and have then changed nothing.

/// Copies one moment of a store, which may be in use.
Contents back_up(const Place& store, const std::string& file);

/// For a folder, the caller must see to it that no daemon uses it.
Contents restore(const std::string& file, const Place& store, const RestoreOptions& options,
                 Instant now);

}  // namespace troupe::backup
