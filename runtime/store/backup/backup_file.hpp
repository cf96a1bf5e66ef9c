#pragma once

#include "runtime/store/backup/backup.hpp"
#include "runtime/store/engine/sqlite_database.hpp"

namespace troupe::backup {

/// Reads all of a backup, or of a stopped store's file. Throws if it is damaged, foreign or newer.
std::unique_ptr<sqlite::Database> open_verified(const std::string& file);

/// Null if the folder has no store.
std::unique_ptr<sqlite::Database> open_folder(const std::string& folder);

Contents contents_of(sql::Database& database, const std::string& name);

}  // namespace troupe::backup
