#include "runtime/cli/daemon_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <optional>

#include "runtime/cli/output.hpp"
#include "runtime/client/deadline.hpp"
#include "runtime/client/standard_streams.hpp"
#include "runtime/posix/spawn.hpp"
#include "runtime/posix/url_secrets.hpp"
#include "runtime/posix/whereabouts.hpp"

namespace troupe::cli {
namespace {

constexpr int notify_fd = 3;
constexpr int store_fd = 4;

std::string daemon_program() { return programs_folder() + "/trouped"; }

[[noreturn]] void fail_to_start(const std::string& program, int error) {
  throw std::runtime_error{"cannot start " + program + ": " + std::strerror(error) +
                           "; it must be installed beside troupe"};
}

/// Moves the URL of --store, which may hold a password, from the daemon's arguments to a file in
/// memory. Anything else that is given for it stays, for the daemon to refuse.
Fd extract_store_url(std::vector<std::string>& words) {
  std::optional<std::string> url;
  for (auto word = words.begin(); word != words.end();) {
    const bool is_apart = *word == "--store" && word + 1 != words.end();
    const bool is_joined = word->starts_with("--store=");
    const auto value = is_apart ? word[1] : is_joined ? word->substr(word->find('=') + 1) : "";
    if (value.starts_with("postgres") && value.find("://") != std::string::npos) {
      url = value;
      word = words.erase(word, word + (is_apart ? 2 : 1));
    } else {
      ++word;
    }
  }
  if (!url) return {};
  Fd file{::memfd_create("store", MFD_CLOEXEC)};
  if (!file || !write_all(file.get(), *url) || ::lseek(file.get(), 0, SEEK_SET) != 0) {
    throw_errno("cannot hand the store's URL to the daemon");
  }
  words.insert(words.begin() + 1, {"--store-fd", std::to_string(store_fd)});
  return file;
}

}  // namespace

std::string command_folders() {
  const auto folder = programs_folder();
  return folder + "/compat:" + folder;
}

StartingDaemon spawn_daemon(const Home& home, const std::vector<std::string>& flags) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot open a pipe");
  StartingDaemon daemon{.notices = client::clear_of_standard_streams(Fd{ends[0]})};
  const Fd notify{ends[1]};

  std::vector<std::string> words{daemon_program(), "--background", "--notify-fd",
                                 std::to_string(notify_fd)};
  words.insert(words.end(), flags.begin(), flags.end());
  const auto store = extract_store_url(words);
  if (const auto warning = hide_urls_in_arguments()) warn(*warning);
  std::vector descriptors{null_device, null_device, null_device, notify.get()};
  if (store) descriptors.push_back(store.get());

  ::setenv("TROUPE_HOME", home.path.c_str(), 1);
  daemon.pid = spawn_in_session(words.front(), words, environ, descriptors);
  if (daemon.pid < 0) fail_to_start(words.front(), errno);
  return daemon;
}

void become_daemon_help() {
  const auto program = daemon_program();
  ::execl(program.c_str(), program.c_str(), "--help", nullptr);
  fail_to_start(program, errno);
}

ExitWatch::ExitWatch(pid_t pid)
    : process_{client::clear_of_standard_streams(
          Fd{static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))})} {
  if (!process_ && errno != ESRCH) throw_errno("cannot watch process " + std::to_string(pid));
}

bool ExitWatch::exits_within(Duration patience) const {
  return !process_ || client::await_descriptor(process_.get(), POLLIN, client::Deadline{patience});
}

}  // namespace troupe::cli
