#pragma once

// What a store looks like on disk, and how one comes into being.

#include "runtime/store/engine/sqlite_database.hpp"

namespace troupe::sqlite {

inline constexpr uint32_t application_id = 0x54525045;  // "TRPE"
inline constexpr uint32_t format_version = 1;
inline constexpr size_t page_bytes = 4096;

std::string database_path(const std::string& folder);
std::string log_path(const std::string& database_path);

/// Makes `path` a private, empty store, and does not sync it. Both throw std::system_error.
void write_empty_store(const std::string& path);
void sync(const std::string& path);

/// Creates the folder and an empty store, unless there is one or the trace of one. The file gets
/// its name only once it is whole, so an empty file is always a damaged store.
void create_if_absent(const std::string& folder);

/// Throws unless these are the marks of a store that this program can read.
void check_marks(const std::string& path, uint64_t application, uint64_t version);

}  // namespace troupe::sqlite
