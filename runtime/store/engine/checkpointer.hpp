#pragma once

#include "runtime/store/engine/sqlite_database.hpp"

namespace troupe::sqlite {

/// Moves the write-ahead log into the database a few MiB at a time, so that no commit waits long.
/// SQLite's own checkpoints give way to readers, so under constant polling its log grows for ever.
class Checkpointer {
 public:
  explicit Checkpointer(Database& database);
  Checkpointer(const Checkpointer&) = delete;
  Checkpointer& operator=(const Checkpointer&) = delete;
  ~Checkpointer();

  /// Briefly waits for readers, so that the next commit can reuse the log from its start. A failure
  /// loses nothing: the log stays.
  void rewind_log();

 private:
  void on_commit(int log_pages);

  Database& database_;
  int pages_at_last_try_ = 0;
};

}  // namespace troupe::sqlite
