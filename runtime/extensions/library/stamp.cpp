#include "runtime/extensions/library/stamp.hpp"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "protocol/records/text.hpp"
#include "runtime/posix/fd.hpp"
#include "runtime/posix/trusted_path.hpp"

namespace troupe::hosting {
namespace {

constexpr size_t most_note_bytes = size_t{64} << 10;

template <class T>
bool read_at(const Fd& file, uint64_t offset, T& into) {
  return ::pread(file.get(), &into, sizeof into, static_cast<off_t>(offset)) == sizeof into;
}

std::optional<Stamp> stamp_in(const Fd& file) {
  Elf64_Ehdr header{};
  if (!read_at(file, 0, header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return {};
  Stamp stamp;
  const std::string heading{reinterpret_cast<const char*>(&stamp), offsetof(Stamp, version)};
  for (size_t index = 0; index < header.e_phnum; ++index) {
    Elf64_Phdr segment{};
    if (!read_at(file, header.e_phoff + index * sizeof segment, segment)) break;
    if (segment.p_type != PT_NOTE) continue;
    std::string notes(std::min<size_t>(segment.p_filesz, most_note_bytes), '\0');
    if (::pread(file.get(), notes.data(), notes.size(), static_cast<off_t>(segment.p_offset)) < 0)
      break;
    const auto at = notes.find(heading);
    if (at != std::string::npos && read_at(file, segment.p_offset + at, stamp)) return stamp;
  }
  return {};
}

std::string fault_of(const std::optional<Stamp>& stamp, const std::string& path) {
  if (!stamp)
    return path + " is no extension: it must be a shared library that uses TROUPE_EXTENSION";
  if (stamp->version != ext::api_version) {
    return path + " was built for version " + std::to_string(stamp->version) +
           " of the extension API, and this Troupe has version " +
           std::to_string(ext::api_version) + "; build it again";
  }
  if (stamp->has_usual_containers == Stamp{}.has_usual_containers) return "";
  return path +
         " was built with another C++ library than the daemon; use libstdc++, with its default ABI";
}

}  // namespace

Inspection inspect_library(const std::string& path, bool for_root) {
  const Fd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)};
  if (!file) {
    const std::string cause = std::strerror(errno);
    return {.fault = "cannot read " + path + ": " + cause};
  }
  const auto stamp = stamp_in(file);
  if (const auto exposure = for_root ? exposure_of(path) : std::nullopt) {
    return {stamp, "another user could replace " + path + ": " + *exposure +
                       "; keep it where only root can change it"};
  }
  return {stamp, fault_of(stamp, path)};
}

std::string roles_text(const Stamp& stamp) {
  std::vector<std::string> roles;
  for (uint32_t bit = 0; const char* name : {"events", "filter", "power", "executor", "calls"}) {
    if (stamp.has(static_cast<Role>(bit++))) roles.emplace_back(name);
  }
  return roles.empty() ? "none" : join(roles, ",");
}

std::optional<LibraryFault> first_library_fault(const ClusterConfig& config, bool for_root) {
  for (const auto& [name, extension] : config.extensions) {
    const auto& path = extension.library;
    if (extension.runs_on == RunsOn::nodes && ::access(path.c_str(), R_OK) != 0) continue;
    const auto [stamp, fault] = inspect_library(path, for_root);
    if (!fault.empty()) return LibraryFault{name, fault};
    const auto provider_of = [](const auto& pool) { return pool.second.provider; };
    if (std::ranges::count(config.power, name, provider_of) > 0 && !stamp->has(Role::power)) {
      return LibraryFault{name, path + " has no on_power, so it cannot be a pool's provider"};
    }
    const bool needs_nodes = stamp->has(Role::executor) && extension.runs_on == RunsOn::controller;
    const bool needs_controller = stamp->has(Role::filter) && extension.runs_on == RunsOn::nodes;
    if (needs_nodes || needs_controller) {
      return LibraryFault{
          name,
          path + (needs_nodes ? R"( is an executor; set runs_on to "nodes" or "both")"
                              : R"( filters submissions; set runs_on to "controller" or "both")")};
    }
  }
  return std::nullopt;
}

}  // namespace troupe::hosting
