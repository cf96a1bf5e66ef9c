#pragma once

#include <unordered_set>

#include "runtime/store/engine/database.hpp"
#include "runtime/store/engine/gaps.hpp"

namespace troupe::sql {

/// One pass over a store that removes the history from before some time. It goes in short steps,
/// each in a transaction of the writer's, and between them the store may change in any way.
///
/// No index says which jobs share a blob or depend on a job, as it would cost every commit a page.
/// So a pass marks what is needed, as a garbage collector does, and each step begins by marking
/// what the jobs need that have had events since the last.
class Purge {
 public:
  Purge(Database& database, Instant before, Instant now);

  /// False once the pass is over. After a step that was not committed, begin another pass.
  bool step();

 private:
  // The phases, in order. Each goes on from `position_`, and is true if it has more to do.
  bool find_horizon();
  bool note_unfinished();
  bool remove_jobs();
  bool remove_events();
  bool remove_blobs();

  bool catch_up();
  void note_dependencies(JobId id, std::string_view record);
  void note_blobs(const Rows& row, int first_column);
  bool is_needed(JobId id, JobId array, JobId last_id);

  Database& database_;
  Instant before_;
  Instant now_;
  size_t phase_ = 0;
  uint64_t position_ = 0;
  Gaps gaps_;
  /// The events up to this one are old, and whoever follows attempts' ends is past them.
  uint64_t horizon_ = 0;
  uint64_t caught_up_to_;
  std::unordered_set<JobId> depended_on_;
  /// By id. The last blob is beyond it, and stays: readers cache by id, so none may be reused.
  std::vector<bool> is_blob_used_;
};

}  // namespace troupe::sql
