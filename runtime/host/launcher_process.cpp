#include "runtime/host/launcher_process.hpp"

#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>

#include "protocol/records/text.hpp"
#include "runtime/host/silence_watch.hpp"
#include "runtime/host/spawn_launcher.hpp"
#include "runtime/shepherd/channel.hpp"
#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/processes.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe {
namespace {

using shepherd::Clock;

/// Room for a hundred launches of the largest script.
constexpr size_t max_backlog_bytes = size_t{1} << 30;
/// For the launcher to work through its last commands, and then to exit.
constexpr std::chrono::seconds exit_patience{2};

}  // namespace

class LauncherProcess::Link {
 public:
  Link(const LauncherSettings& settings, std::function<void(launcher::Notice)> on_notice,
       std::function<void(std::string)> on_exit)
      : on_notice_{std::move(on_notice)},
        on_exit_{std::move(on_exit)},
        wake_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
    if (!wake_) throw_errno("cannot create an event for the launcher's thread");
    process_ = spawn_launcher(settings);
    try {
      thread_ = std::thread{[this] { serve(); }};
    } catch (...) {
      reap(Clock::now());
      throw;
    }
  }

  ~Link() {
    is_closing_ = true;
    ::eventfd_write(wake_.get(), 1);
    thread_.join();
  }

  pid_t pid() const { return process_.pid; }

  void set_patience(Duration patience) {
    if (patience_.exchange(patience) != patience) ::eventfd_write(wake_.get(), 1);
  }

  void send(std::string frame) {
    const std::lock_guard lock{mutex_};
    if (is_deaf_) return;
    if (backlog_bytes_ > max_backlog_bytes) return give_up("it had stopped taking commands");
    backlog_bytes_ += frame.size();
    backlog_.push_back(std::move(frame));
    // Usually the socket has room, and the thread need not wake.
    if (backlog_.size() == 1 && !write_backlog()) ::eventfd_write(wake_.get(), 1);
  }

 private:
  void serve() {
    try {
      exchange();
    } catch (const std::exception& error) {
      const std::lock_guard lock{mutex_};
      give_up(error.what());
    }
    auto cause = reap(std::min(leave_by_, Clock::now() + exit_patience));
    if (!is_closing_) on_exit_(std::move(cause));
  }

  /// Until the launcher's end has closed, or it has overstayed.
  void exchange() {
    shepherd::Inbox inbox;
    SilenceWatch silence{process_.pid};
    const int channel = process_.channel.get();
    for (bool has_died = false; Clock::now() < leave_by_;) {
      const auto next_tick = is_closing_ || has_died ? shepherd::never : check_on(silence);
      const bool is_flushed = flush();
      if (is_closing_) {
        leave_by_ = std::min(leave_by_, Clock::now() + exit_patience);
        if (is_flushed) ::shutdown(channel, SHUT_WR);
      }
      const auto wanted = static_cast<short>(is_flushed ? POLLIN : POLLIN | POLLOUT);
      std::array<pollfd, 3> watched{
          {{channel, wanted}, {wake_.get(), POLLIN}, {process_.pidfd.get(), POLLIN}}};
      const auto& [socket, wake, process] = watched;
      shepherd::poll_until(watched, std::min(leave_by_, next_tick));
      if (eventfd_t count = 0; wake.revents != 0) ::eventfd_read(wake_.get(), &count);
      // A child that the launcher had only just forked may hold its end open.
      if (process.revents != 0 && !std::exchange(has_died, true)) ::shutdown(channel, SHUT_RDWR);
      if ((socket.revents & ~POLLOUT) == 0) continue;
      if (!inbox.fill_from(channel)) return;
      silence.hear();
      while (auto notice = inbox.next_notice()) {
        if (!is_closing_) on_notice_(std::move(*notice));
      }
    }
  }

  /// Gives the time at which it is due again.
  shepherd::Deadline check_on(SilenceWatch& silence) {
    const Duration patience = patience_;
    if (Clock::now() < silence.next_tick(patience)) return silence.next_tick(patience);
    if (silence.tick(patience)) {
      send(shepherd::pulse_frame());
    } else {
      const std::lock_guard lock{mutex_};
      give_up("it had not answered for " + to_text(patience));
    }
    return silence.next_tick(patience);
  }

  bool flush() {
    const std::lock_guard lock{mutex_};
    return write_backlog();
  }

  /// Whether nothing is left. The mutex must be held.
  bool write_backlog() {
    while (!backlog_.empty()) {
      const auto rest = std::string_view{backlog_.front()}.substr(written_);
      const auto count =
          ::send(process_.channel.get(), rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if (count < 0 && errno != EPIPE && errno != ECONNRESET) return false;
      if (count < 0) {
        stop_sending();
      } else if ((written_ += count) == backlog_.front().size()) {
        backlog_bytes_ -= std::exchange(written_, 0);
        backlog_.pop_front();
      }
    }
    return true;
  }

  /// The mutex must be held.
  void stop_sending() {
    is_deaf_ = true;
    backlog_.clear();
  }

  /// The mutex must be held.
  void give_up(std::string reason) {
    stop_sending();
    reason_ = std::move(reason);
    shepherd::send_signal(process_.pidfd, SIGKILL);
  }

  /// Kills the launcher if it has not ended by `deadline`, and says how it ended.
  std::string reap(shepherd::Deadline deadline) {
    pollfd ended{process_.pidfd.get(), POLLIN};
    while (ended.revents == 0 && Clock::now() < deadline) {
      shepherd::poll_until({&ended, 1}, deadline);
    }
    shepherd::send_signal(process_.pidfd, SIGKILL);
    int status = 0;
    pid_t reaped = 0;
    do reaped = ::waitpid(process_.pid, &status, 0);
    while (reaped < 0 && errno == EINTR);

    auto cause = "the launcher " + (reaped < 0 ? "ended" : shepherd::ending_predicate(status));
    const std::lock_guard lock{mutex_};
    stop_sending();
    if (reason_.empty()) shepherd::read_available(process_.last_words.get(), reason_);
    while (reason_.ends_with('\n')) reason_.pop_back();
    return reason_.empty() ? cause : cause + ": " + shepherd::abridged(printable(reason_), 2000);
  }

  std::function<void(launcher::Notice)> on_notice_;
  std::function<void(std::string)> on_exit_;
  Fd wake_;
  SpawnedLauncher process_;
  std::atomic<bool> is_closing_ = false;
  std::atomic<Duration> patience_{std::chrono::seconds{15}};
  shepherd::Deadline leave_by_ = shepherd::never;

  std::mutex mutex_;
  std::deque<std::string> backlog_;
  size_t backlog_bytes_ = 0;
  size_t written_ = 0;  ///< Of the backlog's first frame.
  bool is_deaf_ = false;
  std::string reason_;  ///< Why this end killed the launcher.

  std::thread thread_;
};

LauncherProcess::LauncherProcess(const LauncherSettings& settings,
                                 std::function<void(launcher::Notice)> on_notice,
                                 std::function<void(std::string cause)> on_exit)
    : link_{std::make_unique<Link>(settings, std::move(on_notice), std::move(on_exit))} {}

LauncherProcess::~LauncherProcess() = default;

void LauncherProcess::send(const launcher::Command& command) {
  link_->send(shepherd::to_frame(command));
}

void LauncherProcess::set_patience(Duration patience) { link_->set_patience(patience); }

int LauncherProcess::pid() const { return link_->pid(); }

}  // namespace troupe
