#include "runtime/shepherd/spool/former_spools.hpp"

#include <fcntl.h>

#include <filesystem>

#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/file_lock.hpp"

namespace troupe::shepherd {
namespace {

constexpr std::chrono::days former_spool_lifetime{7};

bool is_held(const std::filesystem::path& path) {
  const Fd file{::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  return file && is_locked(file);
}

bool is_abandoned(const std::filesystem::path& spool) {
  using namespace std::filesystem;
  if (is_symlink(spool) || !is_directory(spool / "steps") || is_held(spool / "lock")) return false;
  const auto is_recent = [](const path& file) {
    return last_write_time(file) + former_spool_lifetime > file_time_type::clock::now();
  };
  for (const auto& step : directory_iterator{spool / "steps"}) {
    if (is_recent(step) || is_held(step)) return false;
  }
  return !is_recent(spool / "steps") && !is_recent(spool);
}

}  // namespace

void remove_former_spools(const std::string& spool) {
  const std::filesystem::path own{spool};
  for (const auto& name : names_in(own.parent_path())) {
    const auto other = own.parent_path() / name;
    try {
      if (other != own && is_abandoned(other)) std::filesystem::remove_all(other);
    } catch (const std::filesystem::filesystem_error&) {
      // It can wait for the next time, and must not keep the others.
    }
  }
}

}  // namespace troupe::shepherd
