#include "runtime/programs/warden_process.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "protocol/records/codec.hpp"
#include "runtime/posix/pointers.hpp"
#include "runtime/shepherd/step/keeper.hpp"

namespace troupe {
namespace {

using shepherd::Clock;
using shepherd::Process;

/// For a warden to kill its program and say so. One that needs longer is itself stuck.
constexpr std::chrono::milliseconds warden_patience{1500};

/// A file rather than a pipe, so that nobody waits for a program to read it.
Fd file_holding(const std::string& bytes) {
  if (bytes.empty()) return {};
  Fd file{::memfd_create("input", MFD_CLOEXEC)};
  if (!file || !write_all(file.get(), bytes) || ::lseek(file.get(), 0, SEEK_SET) != 0) {
    throw_errno("cannot store its input");
  }
  return file;
}

SpawnedHelper spawn_warden(const std::string& shepherd, const ProgramCall& call,
                           shepherd::Deadline deadline) {
  auto commission = call.commission;
  commission.timeout = std::chrono::ceil<Duration>(deadline - Clock::now());
  auto words = shepherd::warden_arguments(commission);
  words.insert(words.begin(), {shepherd, shepherd::warden_flag});
  std::vector<std::string> entries;
  entries.reserve(call.variables.size());
  for (const auto& [name, value] : call.variables) entries.push_back((name + '=').append(value));
  return spawn_helper(words, as_pointers(entries).data(),
                      {.input = file_holding(call.input).get()});
}

bool has_exited(const Fd& pidfd) {
  pollfd exited{pidfd.get(), POLLIN};
  return ::poll(&exited, 1, 0) > 0;
}

}  // namespace

WardenProcess::WardenProcess(const std::string& shepherd, const ProgramCall& call,
                             shepherd::Deadline deadline)
    : process_{spawn_warden(shepherd, call, deadline)},
      leftovers_{call.commission.leftovers},
      give_up_at_{deadline + warden_patience} {
  ::fcntl(process_.channel.get(), F_SETFL, O_NONBLOCK);
}

WardenProcess::~WardenProcess() {
  if (!process_.pidfd) return;
  kill_session();
  reap();
}

void WardenProcess::stop() {
  ::shutdown(process_.channel.get(), SHUT_WR);
  give_up_at_ = std::min(give_up_at_, Clock::now() + warden_patience);
  reason_to_give_up_ = shepherd::Ending::stopped;
}

std::array<pollfd, 2> WardenProcess::watches() const {
  return {{{process_.channel.get(), POLLIN}, {process_.pidfd.get(), POLLIN}}};
}

std::optional<ProgramEnd> WardenProcess::advance(bool has_events) {
  const bool is_overdue = Clock::now() >= give_up_at_;
  if (!has_events && !is_overdue) return std::nullopt;
  const bool is_gone = has_exited(process_.pidfd);
  const auto received_before = received_.size();
  if (!shepherd::read_available(process_.channel.get(), received_)) process_.channel.reset();
  // After a pause of the daemon, a long report may still be on its way.
  if (is_overdue && received_.size() > received_before) {
    give_up_at_ = Clock::now() + warden_patience;
  }
  if (!is_gone && Clock::now() < give_up_at_) return std::nullopt;
  try {
    auto end = decode<ProgramEnd>(received_);
    reap();
    return end;
  } catch (const DecodeError&) {
    kill_session();
    return ProgramEnd{.how = is_gone ? shepherd::Ending::orphaned : reason_to_give_up_,
                      .wait_status = reap()};
  }
}

/// In the place of a warden that is dead or stuck. Until it is reaped, it holds the session's
/// number.
void WardenProcess::kill_session() const {
  const auto is_member = [&](const Process& process) { return process.session == process_.pid; };
  const auto search = [&] {
    auto found = shepherd::families(shepherd::all_processes(), is_member);
    std::erase_if(found, [&](const Process& process) {
      return process.is_zombie ||
             (leftovers_ == shepherd::Leftovers::spared && !is_member(process));
    });
    return found;
  };
  try {
    shepherd::kill_all(search, Duration{});
  } catch (const std::system_error&) {
    // Without a list of processes, the program still dies with its warden.
  }
}

int WardenProcess::reap() {
  shepherd::send_signal(process_.pidfd, SIGKILL);
  int wait_status = 0;
  while (::waitpid(process_.pid, &wait_status, 0) < 0 && errno == EINTR) continue;
  process_.pidfd.reset();
  return wait_status;
}

}  // namespace troupe
