#include "runtime/checkup/machine_checks.hpp"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "protocol/records/codec.hpp"
#include "protocol/records/text.hpp"
#include "runtime/posix/trusted_path.hpp"

namespace troupe::checkup {
namespace {

constexpr uint64_t scarce_bytes = uint64_t{1} << 30;
/// A little above where the store refuses jobs, and the spool holds their output back.
constexpr uint64_t exhausted_bytes = uint64_t{64} << 20;
constexpr uint64_t scarce_inodes = 1000;
constexpr size_t max_flags_bytes = size_t{1} << 20;

bool is_root() { return ::geteuid() == 0; }

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? std::optional{status} : std::nullopt;
}

std::filesystem::path nearest_existing(std::filesystem::path path) {
  while (!status_of(path) && path.has_relative_path()) path = path.parent_path();
  return path;
}

void check_exposure(const std::string& path, Severity severity, const char* check,
                    Findings& findings) {
  if (const auto exposure = is_root() ? exposure_of(path) : std::nullopt) {
    findings.push_back({severity, check, "another user could replace " + path + ": " + *exposure,
                        "keep it where only root can change it"});
  }
}

/// The first folder on the way to `path` that other users cannot pass through.
std::optional<std::string> barrier_before(const std::filesystem::path& path) {
  std::filesystem::path at;
  for (const auto& part : path.parent_path()) {
    const auto status = status_of(at /= part);
    if (status && (status->st_mode & (S_IXGRP | S_IXOTH)) == 0) return at;
  }
  return std::nullopt;
}

void check_secret(const std::string& path, Findings& findings) {
  const auto status = status_of(path);
  if (!status || (status->st_mode & (S_IROTH | S_IWOTH)) == 0 || barrier_before(path)) return;
  findings.push_back({Severity::problem, "permissions",
                      "every user can read or write " + path + ", which holds secrets",
                      "chmod go= " + path});
}

/// Why the program cannot be run, if so. A script's interpreter counts too.
std::optional<Finding> unusable(const std::string& what, const std::string& path,
                                const char* check) {
  const auto fault = [&](const std::string& message, const std::string& remedy) {
    return Finding{Severity::problem, check, what + ' ' + path + ' ' + message, remedy};
  };
  const auto status = status_of(path);
  if (!status) {
    return fault(errno == ENOENT ? "is missing" : "is out of the daemon's reach",
                 "install it there, for the daemon's user to run");
  }
  if (!S_ISREG(status->st_mode)) return fault("is not a file", "put a program there");
  if (::access(path.c_str(), X_OK) != 0) {
    return fault("is not executable", (status->st_mode & S_IXOTH) == 0
                                          ? "chmod a+rx " + path
                                          : "move it off a file system that is mounted noexec");
  }
  const auto start = ::access(path.c_str(), R_OK) == 0 ? read_file(path, 256) : "";
  if (start.starts_with("\xEF\xBB\xBF#!")) {
    return fault("has a byte order mark before its #!", "save it without one");
  }
  const auto from = start.find_first_not_of(" \t", 2);
  if (!start.starts_with("#!") || from == std::string::npos) return std::nullopt;
  const auto interpreter = start.substr(from, start.find_first_of(" \t\n", from) - from);
  if (start.substr(0, start.find('\n')).ends_with('\r')) {
    return fault("has Windows line ends", "save it with Unix line ends");
  }
  if (::access(interpreter.c_str(), X_OK) == 0) return std::nullopt;
  return fault("needs " + interpreter + ", which cannot be run", "install that, or mend its #!");
}

void check_hook(const std::string& key, const std::string& path, Findings& findings) {
  if (path.empty()) return;
  if (auto fault = unusable(key, path, "hooks")) return findings.push_back(std::move(*fault));
  check_exposure(path, Severity::problem, "hooks", findings);
}

/// These run as the job's user.
void check_task_hook(const std::string& key, const std::string& path, Findings& findings) {
  const auto found_before = findings.size();
  check_hook(key, path, findings);
  const auto status = status_of(path);
  if (!status || !is_root() || findings.size() > found_before) return;
  const auto barrier = (status->st_mode & S_IXOTH) == 0 ? path : barrier_before(path);
  if (!barrier) return;
  findings.push_back({Severity::warning, "hooks",
                      key + ' ' + path + " runs as the job's user, and only root can run it",
                      "chmod a+rx " + *barrier});
}

}  // namespace

RememberedFlags RememberedFlags::in(const Home& home) {
  try {
    return decode<RememberedFlags>(read_file(home.flags_file(), max_flags_bytes));
  } catch (const std::runtime_error&) {
    return {};
  }
}

void check_permissions(const Home& home, Findings& findings) {
  const std::string existing = nearest_existing(home.path);
  if (::access(existing.c_str(), W_OK | X_OK) != 0) {
    const std::string cause = std::strerror(errno);
    findings.push_back({Severity::problem, "permissions",
                        "the daemon's user cannot write to " + existing + ": " + cause,
                        "make it writable, or set TROUPE_HOME to a folder of that user's"});
  }
  check_exposure(home.path, Severity::problem, "permissions", findings);
  if (const auto barrier = is_root() ? barrier_before(home.socket()) : std::nullopt) {
    findings.push_back({Severity::warning, "permissions",
                        "only root can enter " + *barrier + ", so no user can reach the daemon",
                        "to serve other users, chmod a+x " + *barrier});
  }
  check_secret(home.store() + "/troupe.db", findings);
  check_secret(home.identity_file(), findings);
  check_secret(home.path + "/standby-identity", findings);
  check_secret(home.flags_file(), findings);
  const auto flags = RememberedFlags::in(home);
  if (flags.token_file) check_secret(*flags.token_file, findings);
  if (flags.http_key) check_secret(*flags.http_key, findings);
  if (flags.config_file) {
    check_exposure(*flags.config_file, Severity::warning, "permissions", findings);
  }
}

void check_disk(const Home& home, Findings& findings) {
  struct statvfs disk {};
  if (::statvfs(nearest_existing(home.path).c_str(), &disk) != 0) return;
  const auto report = [&](bool is_exhausted, const std::string& left) {
    findings.push_back({is_exhausted ? Severity::problem : Severity::warning, "disk",
                        "the disk of " + home.path + " has only " + left + " free",
                        "make room there; on a full disk, jobs are refused and output is lost"});
  };
  const uint64_t bytes = disk.f_bavail * disk.f_frsize;
  if (bytes < scarce_bytes) report(bytes < exhausted_bytes, size_text(bytes));
  // Some file systems count no inodes.
  if (disk.f_files > 0 && disk.f_favail < scarce_inodes) {
    report(disk.f_favail == 0, counted(disk.f_favail, "inode"));
  }
}

void check_programs(const std::string& folder, Findings& findings) {
  for (const char* name : {"/trouped", "/troupe-shepherd"}) {
    if (auto fault = unusable("the program", folder + name, "programs")) {
      fault->remedy = "install Troupe again; its programs must stay in one folder";
      findings.push_back(std::move(*fault));
    }
  }
  check_exposure(folder, Severity::warning, "programs", findings);
}

void check_controller_hooks(const ClusterConfig& config, Findings& findings) {
  check_hook("hooks.submit", config.hooks.submit, findings);
  check_hook("hooks.job_ended", config.hooks.job_ended, findings);
  for (const auto& [name, pool] : config.power) {
    const auto table = "power." + name;
    check_hook(table + ".resume", pool.resume, findings);
    check_hook(table + ".suspend", pool.suspend, findings);
    check_hook(table + ".resume_failed", pool.resume_failed, findings);
  }
}

void check_node_hooks(const ClusterConfig& config, Findings& findings) {
  check_hook("hooks.prolog", config.hooks.prolog, findings);
  check_hook("hooks.epilog", config.hooks.epilog, findings);
  check_hook("hooks.health_check", config.hooks.health_check, findings);
  check_task_hook("hooks.task_prolog", config.hooks.task_prolog, findings);
  check_task_hook("hooks.task_epilog", config.hooks.task_epilog, findings);
}

void check_certificate(Instant issued_at, Instant expires_at, Instant now, Findings& findings) {
  if (now < expires_at - (expires_at - issued_at) / 3) return;
  if (now < expires_at) {
    return findings.push_back(
        {Severity::warning, "certificate",
         "the node's certificate has not been renewed, and expires at " + to_text(expires_at),
         "let the node reach its controller and write to its home, and it renews itself"});
  }
  findings.push_back({Severity::problem, "certificate",
                      "the node's certificate expired at " + to_text(expires_at),
                      "put what `troupe node token` prints into the node's --token-file"});
}

void check_http_certificate(const std::string& path, Instant issued_at, Instant expires_at,
                            Instant now, Findings& findings) {
  const auto notice = std::min<Duration>((expires_at - issued_at) / 4, std::chrono::days{14});
  if (now < expires_at - notice) return;
  const bool has_expired = now >= expires_at;
  findings.push_back({has_expired ? Severity::problem : Severity::warning, "certificate",
                      "the HTTP certificate " + path +
                          (has_expired ? " expired at " : " expires at ") + to_text(expires_at),
                      "replace it and its key; the daemon reads them again by itself"});
}

}  // namespace troupe::checkup
