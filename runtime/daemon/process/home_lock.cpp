#include "runtime/daemon/process/home_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "protocol/records/text.hpp"
#include "runtime/posix/trusted_path.hpp"

namespace troupe {
namespace {

/// A daemon that was just killed keeps its lock until the kernel has cleared it away.
constexpr std::chrono::seconds predecessor_patience{2};
constexpr std::chrono::milliseconds retry_interval{10};
constexpr off_t pid_bytes = 32;

void refuse_if_exposed(const Home& home) {
  if (const auto exposure = exposure_of(home.path)) {
    throw std::runtime_error{"another user could replace the home " + home.path + ": " + *exposure +
                             "; as root, set TROUPE_HOME to a folder that only root can change"};
  }
}

/// The modes hold whatever the umask. Folders that exist keep theirs.
void create_folder(const std::filesystem::path& folder, mode_t mode, mode_t parents_mode) {
  if (::access(folder.c_str(), F_OK) == 0) return;
  create_folder(folder.parent_path(), parents_mode, parents_mode);
  const bool done =
      ::mkdir(folder.c_str(), mode) == 0 ? ::chmod(folder.c_str(), mode) == 0 : errno == EEXIST;
  if (!done) throw_errno("cannot create " + folder.string());
}

void create_home(const Home& home) {
  if (::geteuid() != 0) return create_folder(home.path, 0700, 0700);
  refuse_if_exposed(home);
  create_folder(home.path, 0711, 0755);
  // In a sticky folder, another user may have been quicker.
  refuse_if_exposed(home);
}

Fd open_private(const std::string& path) {
  Fd file{::open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600)};
  if (!file) throw_errno("cannot open " + path);
  return file;
}

bool take_lock(const Fd& lock, const Home& home) {
  const auto deadline = std::chrono::steady_clock::now() + predecessor_patience;
  while (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw_errno("cannot lock " + home.path);
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(retry_interval);
  }
  return true;
}

std::runtime_error already_running(const Fd& pid_file, const Home& home) {
  const auto text = read_all(pid_file.get(), home.pid_file(), pid_bytes);
  const auto pid = parse_number<int>(text.substr(0, text.find('\n')));
  return std::runtime_error{"a daemon" + (pid ? " (pid " + std::to_string(*pid) + ")" : "") +
                            " is already running in " + home.path +
                            "; stop it with `troupe down`, or use another TROUPE_HOME"};
}

/// In place, which needs no new block. A full disk that denies a first one must not stop the start.
void write_pid(const Fd& pid_file, const Home& home) {
  const auto text = std::to_string(::getpid()) + '\n';
  const bool written = write_all(pid_file.get(), text) &&
                       ::ftruncate(pid_file.get(), static_cast<off_t>(text.size())) == 0;
  if (!written && errno != ENOSPC && errno != EDQUOT) {
    throw_errno("cannot write " + home.pid_file());
  }
}

}  // namespace

HomeLock::HomeLock(const Home& home) {
  create_home(home);
  // Not the pid file: people remove those, and a second daemon would then lock a new one.
  lock_ = open_private(home.path + "/lock");
  const bool locked = take_lock(lock_, home);
  pid_file_ = open_private(home.pid_file());
  if (!locked) throw already_running(pid_file_, home);
  write_pid(pid_file_, home);
}

HomeLock::~HomeLock() {
  // The empty file keeps a block, for a start on a full disk.
  if (::ftruncate(pid_file_.get(), 0) == 0) {
    ::fallocate(pid_file_.get(), FALLOC_FL_KEEP_SIZE, 0, pid_bytes);
  }
}

}  // namespace troupe
