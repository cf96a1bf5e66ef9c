#include "runtime/shepherd/launcher/folder_reader.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "protocol/records/limits.hpp"
#include "runtime/shepherd/launcher/file_reader.hpp"
#include "runtime/shepherd/system/beneath.hpp"
#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

/// `path` is from the attempt's folder, and holds no `..`.
bool is_secret(const std::filesystem::path& path) {
  const auto names = split(path.native(), '/');
  return names.size() > 1 && names[0] != "alloc" && names[1] == "secrets";
}

/// Where the links on the way have led.
std::filesystem::path place_in(const Fd& folder, const Fd& found) {
  return std::filesystem::read_symlink(path_through(found))
      .lexically_relative(std::filesystem::read_symlink(path_through(folder)));
}

FileEntry entry_of(std::string name, const struct stat& info) {
  return {std::move(name), info.st_mode, static_cast<uint64_t>(info.st_size),
          as_instant(info.st_mtim)};
}

Result<OutputChunk> listing_of(const Fd& folder, const std::string& shown) {
  const Fd readable{::openat(folder.get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (!readable) return read_refusal_for_errno(shown);
  auto names = names_in(path_through(readable));
  std::ranges::sort(names);
  names.resize(std::min(names.size(), limits::folder_entries));
  OutputChunk chunk;
  for (auto& name : names) {
    struct stat info {};
    if (::fstatat(folder.get(), name.c_str(), &info, AT_SYMLINK_NOFOLLOW) != 0) continue;
    chunk.entries.push_back(entry_of(std::move(name), info));
  }
  return chunk;
}

Result<OutputChunk> read_beneath(const Fd& folder, const OutputQuery& query) {
  const auto& shown = query.in_folder->path;
  const auto path = "./" + shown;
  const auto secrecy = [&] {
    return read_refusal(RefusalKind::forbidden, shown, "a task's secrets stay on its node");
  };
  // Before it is looked for, so that the answer does not tell which secrets there are.
  if (is_secret(std::filesystem::path{path}.lexically_normal())) return secrecy();
  // O_PATH opens nothing, so it disturbs no FIFO or device.
  const auto found = open_beneath(folder, path, O_PATH);
  if (!found && errno == EXDEV) {
    return read_refusal(RefusalKind::forbidden, shown, "it leads out of the job's folder");
  }
  if (!found && errno == ENOTDIR) errno = ENOENT;
  struct stat info {};
  if (!found || ::fstat(found.get(), &info) != 0) return read_refusal_for_errno(shown);
  if (is_secret(place_in(folder, found))) return secrecy();

  const auto aspect = query.in_folder->aspect;
  if (aspect == FileAspect::listing) return listing_of(found, shown);
  if (aspect == FileAspect::bytes) return read_plain_file(path_through(found), info, shown, query);
  const auto names = split(shown, '/');
  return OutputChunk{.entries = {entry_of(std::string{names.empty() ? "/" : names.back()}, info)}};
}

}  // namespace

Result<OutputChunk> read_in_folder(const OutputQuery& query, const Spool& spool,
                                   const std::optional<Groups>& groups) {
  const auto& shown = query.in_folder->path;
  const Fd folder{::open(spool.group_folder(query.step).c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)};
  if (!folder) {
    return read_refusal(RefusalKind::not_found, shown, "the node has no folder of that attempt");
  }
  try {
    become(query.owner, groups);
    return read_beneath(folder, query);
  } catch (const std::runtime_error& error) {
    return read_refusal(RefusalKind::forbidden, shown, error.what());
  }
}

}  // namespace troupe::shepherd
