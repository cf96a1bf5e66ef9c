#include "runtime/shepherd/group/minder.hpp"

#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <stdexcept>

#include "config/scan.hpp"
#include "protocol/records/text.hpp"
#include "runtime/shepherd/group/task_log.hpp"
#include "runtime/shepherd/step/keeper.hpp"
#include "runtime/shepherd/step/process_tree.hpp"
#include "runtime/shepherd/system/execution.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

// A minder's line carries `task_failed` and the cause; or `task_started`, and in the end the wait
// status, a blank and a remark.
constexpr char task_started = 's';
constexpr char task_failed = 'f';

constexpr size_t block_bytes = size_t{64} << 10;
/// As much as the largest pipe holds. A process outside the job could go on writing for ever.
constexpr int last_blocks = 16;

/// Carries one of a task's streams to its log, and to the job's stream.
class Carrier {
 public:
  Carrier(const ForemanSeat& seat, const Task& task, OutputStream stream)
      : log_{seat.folder, task.name, stream, task.plan->logs},
        is_kept_{task.plan->logs.files > 0},
        descriptor_{stream == OutputStream::out ? STDOUT_FILENO : STDERR_FILENO} {}

  void adopt() const { ::dup2(pipe_.write.get(), descriptor_); }
  void close_tasks_end() { pipe_.write.reset(); }
  pollfd watch() const { return {pipe_.read.get(), POLLIN}; }
  const std::string& loss() const { return log_.loss(); }

  /// False if nothing was there.
  bool carry_block() {
    std::array<char, block_bytes> block;
    const auto count = ::read(pipe_.read.get(), block.data(), block.size());
    if (count == 0) pipe_.read.reset();
    if (count <= 0) return false;
    if (!is_kept_) return true;
    const std::string_view bytes{block.data(), static_cast<size_t>(count)};
    log_.append(bytes);
    std::ignore = write_all(descriptor_, bytes);
    return true;
  }

 private:
  Pipe pipe_ = Pipe::open();
  TaskLog log_;
  bool is_kept_;
  int descriptor_;
};

class Minding {
 public:
  Minding(const ForemanSeat& seat, const Task& task, const ReadyTask& ready)
      : seat_{seat},
        task_{task},
        ready_{ready},
        carriers_{Carrier{seat, task, OutputStream::out}, Carrier{seat, task, OutputStream::err}} {}

  /// Returns once the task's program runs. Throws.
  void start() {
    auto failure = Pipe::open();
    tree_.start([&] {
      try {
        become_task();
      } catch (const std::exception& error) {
        std::ignore = write_all(failure.write.get(), error.what());
      }
    });
    failure.write.reset();
    for (auto& carrier : carriers_) carrier.close_tasks_end();
    std::string cause;
    pollfd readable{failure.read.get(), POLLIN};
    while (read_available(readable.fd, cause)) poll_until({&readable, 1}, never);
    if (cause.empty()) return;
    ::waitpid(tree_.leader(), nullptr, 0);
    throw std::runtime_error{cause};
  }

  /// Gives the rest of the line.
  std::string follow() {
    while (tree_.reap() && !tree_.leader_wait_status()) {
      std::array<pollfd, 3> watched{
          {carriers_[0].watch(), carriers_[1].watch(), {signals_.fd(), POLLIN}}};
      poll_until(watched, never);
      signals_.next();
      for (auto& carrier : carriers_) carrier.carry_block();
    }
    kill_all([&] { return tree_.remaining(); });
    std::string remark;
    for (auto& carrier : carriers_) {
      for (int block = 0; block < last_blocks && carrier.carry_block(); ++block) continue;
      if (!carrier.loss().empty()) remark = "its log is incomplete: " + carrier.loss();
    }
    return std::to_string(tree_.leader_wait_status().value()) + ' ' + remark;
  }

 private:
  [[noreturn]] void become_task() const {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    unblock_signals();
    for (const auto& carrier : carriers_) carrier.adopt();
    limit_open_files(seat_.site.open_files);
    ::umask(seat_.assignment.launch->spec.streams.umask);
    if (ready_.command.empty()) {
      throw std::runtime_error{"nothing on this node has made a command for the driver '" +
                               task_.plan->driver + '\''};
    }
    if (::chdir(ready_.folder.c_str()) != 0) {
      throw_errno("cannot enter the working folder " + ready_.folder);
    }
    // No file of the task's may stand in for its driver's program.
    const auto& first = ready_.command.front();
    const auto program = task_.plan->driver.empty() ? find_program(seat_, task_, first) : first;
    const auto arguments = as_pointers(ready_.command);
    auto variables = as_pointers(split(ready_.environment, '\0'));
    environ = variables.data();  // So that the search follows the task's PATH.
    ::execvp(program.c_str(), arguments.data());
    throw_errno("cannot run " + ready_.command.front());
  }

  const ForemanSeat& seat_;
  const Task& task_;
  const ReadyTask& ready_;
  std::array<Carrier, 2> carriers_;
  SignalQueue signals_{SIGCHLD};
  ProcessTree tree_{std::nullopt};
};

void mind(const ForemanSeat& seat, const Task& task, const ReadyTask& ready, int line) {
  ::prctl(PR_SET_NAME, "troupe-minder");
  close_all_except({line, seat.folder.get()});
  std::optional<Minding> minding;
  try {
    minding.emplace(seat, task, ready).start();
  } catch (const std::exception& error) {
    std::ignore = write_all(line, task_failed + abridged(error.what(), max_detail_bytes));
    return;
  }
  std::ignore = write_all(line, {&task_started, 1});
  std::ignore = write_all(line, minding->follow());
}

}  // namespace

Minder::Minder(const ForemanSeat& seat, const Task& task, const ReadyTask& ready) {
  auto line = Pipe::open();
  pid_ = fork_to("a process", [&] { mind(seat, task, ready, line.write.get()); });
  line_ = std::move(line.read);
}

bool Minder::has_started() const { return heard_.starts_with(task_started); }

std::optional<Minder::End> Minder::listen() {
  if (read_available(line_.get(), heard_)) return std::nullopt;
  int own_status = 0;
  ::waitpid(pid_, &own_status, 0);
  const auto own_end = "its parent process " + ending_predicate(own_status);
  if (!has_started()) return End{.start_failure = heard_.empty() ? own_end : heard_.substr(1)};
  const auto [status, remark] = config::cut(std::string_view{heard_}.substr(1), ' ');
  const auto wait_status = parse_number<int>(status);
  // A task does not outlive its minder.
  if (!wait_status) return End{.wait_status = W_EXITCODE(0, SIGKILL), .remark = own_end};
  return End{.wait_status = *wait_status, .remark = std::string{remark}};
}

void Minder::send(int signal) const {
  const auto processes =
      families(all_processes(), [&](const Process& process) { return process.parent == pid_; });
  // One that has been stopped could not act on it.
  ::kill(pid_, SIGCONT);
  for (const int each : {SIGCONT, signal}) {
    for (const auto& process : processes) send_signal(process, each);
  }
}

}  // namespace troupe::shepherd
