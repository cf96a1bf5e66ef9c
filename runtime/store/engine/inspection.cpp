#include "runtime/store/engine/inspection.hpp"

#include <sqlite3.h>

#include <boost/endian/conversion.hpp>
#include <filesystem>
#include <fstream>
#include <set>

#include "runtime/store/engine/format.hpp"

namespace troupe::sqlite {
namespace {

// From SQLite's file format.
constexpr std::string_view magic{"SQLite format 3\0", 16};
constexpr size_t header_bytes = 100;
constexpr size_t page_count_at = 28;
constexpr size_t user_version_at = 60;
constexpr size_t application_id_at = 68;
constexpr uint64_t lock_page = (uint64_t{1} << 30) / page_bytes + 1;  // Never written.
constexpr uint32_t log_magic = 0x377f0682;  // The lowest bit tells the byte order.
constexpr size_t log_header_bytes = 32;
constexpr size_t log_frame_bytes = 24 + page_bytes;  // It starts with its page's number.

uint32_t word_at(std::string_view bytes, size_t offset) {
  return boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(&bytes[offset]));
}

std::optional<uint32_t> word_at(std::ifstream& file, size_t offset) {
  std::string bytes(4, '\0');
  if (!file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), 4)) return std::nullopt;
  return word_at(bytes, 0);
}

/// Through SQLite's own descriptor: closing another would drop this process's locks on the file.
std::string read_header(Database& database) {
  sqlite3_file* file = nullptr;
  database.check(sqlite3_file_control(database.handle(), "main", SQLITE_FCNTL_FILE_POINTER, &file));
  std::string header(header_bytes, '\0');
  if (file->pMethods->xRead(file, header.data(), header_bytes, 0) != SQLITE_OK) {
    throw damage_error(database.path(), "it is empty, or its header cannot be read");
  }
  return header;
}

std::set<uint64_t> pages_in_log(const std::string& path) {
  std::ifstream log{log_path(path), std::ios::binary};
  std::set<uint64_t> pages;
  for (size_t at = log_header_bytes; const auto page = word_at(log, at); at += log_frame_bytes) {
    pages.insert(*page);
  }
  return pages;
}

/// A crash or a full disk may interrupt a checkpoint. The file is then shorter than its header
/// says, but the log has the rest.
void check_length(const std::string& path, uint64_t expected_pages) {
  const uint64_t pages = std::filesystem::file_size(path) / page_bytes;
  if (pages >= expected_pages) return;
  const auto logged = pages_in_log(path);
  for (auto page = pages + 1; page <= expected_pages; ++page) {
    if (page == lock_page || logged.contains(page)) continue;
    throw damage_error(path, "it is cut short, at " + std::to_string(pages) + " of " +
                                 std::to_string(expected_pages) + " pages");
  }
}

void check_log(const std::string& path) {
  std::ifstream log{log_path(path), std::ios::binary};
  // A power cut may leave zeros in a log that holds no commit yet.
  const auto first = word_at(log, 0).value_or(0);
  if (first != 0 && (first & ~1U) != log_magic) {
    throw damage_error(path, "its log " + log_path(path) + " is garbled");
  }
}

}  // namespace

void inspect_files(Database& database) {
  const auto& path = database.path();
  const auto header = read_header(database);
  if (!header.starts_with(magic)) throw damage_error(path, "it is not a database");
  check_marks(path, word_at(header, application_id_at), word_at(header, user_version_at));
  check_log(path);
  check_length(path, word_at(header, page_count_at));
}

}  // namespace troupe::sqlite
