#include "runtime/shepherd/system/removal.hpp"

#include <sys/fsuid.h>

#include <filesystem>

namespace troupe::shepherd {
namespace {

/// Nothing can be removed from a read-only folder, such as an unpacked archive may have.
void unlock_folders(const std::filesystem::path& top) {
  constexpr auto unlocked = std::filesystem::perms::owner_all;
  std::error_code error;
  std::error_code ignored;
  std::filesystem::permissions(top, unlocked, ignored);
  const std::filesystem::recursive_directory_iterator end{};
  for (std::filesystem::recursive_directory_iterator entry{top, error}; !error && entry != end;
       entry.increment(error)) {
    if (!std::filesystem::is_directory(entry->symlink_status(ignored))) continue;
    std::filesystem::permissions(entry->path(), unlocked, ignored);
  }
}

}  // namespace

void remove_as(uid_t uid, gid_t gid, const std::string& folder) {
  const auto own_gid = static_cast<gid_t>(::setfsgid(gid));
  const auto own_uid = static_cast<uid_t>(::setfsuid(uid));
  std::error_code error;
  std::filesystem::remove_all(folder, error);
  if (error) {
    unlock_folders(folder);
    std::filesystem::remove_all(folder, error);
  }
  ::setfsuid(own_uid);
  ::setfsgid(own_gid);
}

}  // namespace troupe::shepherd
