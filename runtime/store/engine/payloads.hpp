#pragma once

// Scripts, environments and task lists, each distinct one stored once.

#include <deque>

#include "runtime/store/engine/database.hpp"

namespace troupe::sql {

/// A payload as the ids of its blobs; 0 for an empty part.
struct PayloadParts {
  uint64_t script = 0;
  uint64_t environment = 0;
  uint64_t tasks = 0;
  bool operator==(const PayloadParts&) const = default;
};

/// For one transaction, which the payloads must outlast. It remembers the last, since jobs that
/// come together mostly share their script and environment.
class PayloadWriter {
 public:
  PayloadParts write(Database& database, const Payload& payload);

 private:
  const Payload* last_ = nullptr;
  PayloadParts last_parts_;
};

/// Keeps the last few, since jobs that start together mostly share theirs.
class PayloadReader {
 public:
  /// Null for an unknown job.
  std::shared_ptr<const Payload> read(Database& database, JobId job);

 private:
  struct Entry {
    PayloadParts parts;
    std::shared_ptr<const Payload> payload;
  };
  std::deque<Entry> recent_;  ///< The newest first.
};

}  // namespace troupe::sql
