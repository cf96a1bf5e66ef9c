#include "runtime/posix/trusted_path.hpp"

#include <sys/stat.h>

namespace troupe {
namespace {

constexpr int max_links = 40;

bool others_can_write(const struct stat& status) {
  return (status.st_mode & S_IWOTH) != 0 || ((status.st_mode & S_IWGRP) != 0 && status.st_gid != 0);
}

std::optional<std::string> exposure_on_the_way(const std::filesystem::path& path, int links) {
  std::filesystem::path at;
  for (const auto& part : path) {
    at /= part;
    struct stat status {};
    if (::lstat(at.c_str(), &status) != 0) break;
    if (status.st_uid != 0) return at.string() + " belongs to uid " + std::to_string(status.st_uid);
    if (S_ISLNK(status.st_mode)) {
      if (links == max_links) return at.string() + " is a loop of links";
      const auto target = at.parent_path() / std::filesystem::read_symlink(at);
      if (auto exposure = exposure_on_the_way(target, links + 1)) return exposure;
    } else if (others_can_write(status) && (status.st_mode & S_ISVTX) == 0) {
      return "other users can write to " + at.string();
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> exposure_of(const std::filesystem::path& path) {
  if (auto exposure = exposure_on_the_way(path, 0)) return exposure;
  // The sticky bit guards the entries that a folder has, not the names that it lacks.
  struct stat status {};
  if (::stat(path.c_str(), &status) == 0 && others_can_write(status)) {
    return "other users can write to " + path.string();
  }
  return std::nullopt;
}

}  // namespace troupe
