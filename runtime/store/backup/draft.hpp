#pragma once

#include "runtime/store/engine/sqlite_database.hpp"

namespace troupe::backup {

/// A new and private store in one file, which gets its name only once it is whole and on disk.
class Draft {
 public:
  explicit Draft(std::string path);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  sqlite::Database& database() { return *database_; }
  /// Replaces whatever has that name.
  void publish();

 private:
  struct TemporaryFile {
    ~TemporaryFile();
    std::string path;
  };

  std::string path_;
  TemporaryFile file_;
  std::optional<sqlite::Database> database_;
};

}  // namespace troupe::backup
