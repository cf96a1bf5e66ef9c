#include "runtime/shepherd/hooks/watched_program.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <stdexcept>

#include "protocol/records/text.hpp"
#include "runtime/posix/trusted_path.hpp"
#include "runtime/shepherd/system/execution.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

constexpr size_t kept_output_bytes = size_t{16} << 10;
constexpr size_t program_block_bytes = size_t{16} << 10;

/// The result pipe carries an Ending's name, a blank, the wait status or cause, and a NUL. Of
/// several such notes the first counts.
void note_ending(int result, Ending how, const std::string& text) {
  std::ignore = write_all(result, std::string{name_of(how)} + ' ' + abridged(text, 1000) + '\0');
}

void die_with_parent(pid_t parent) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(1);
}

void execute_program(const Invocation& invocation, const std::string& environment, int result) {
  ::setpgid(0, 0);
  unblock_signals();
  const auto arguments = as_pointers(invocation.words);
  ::execve(arguments.front(), arguments.data(), as_pointers(split(environment, '\0')).data());
  const int error = errno;
  // A job can bring these about by itself, with its environment and its limits.
  const bool file_is_fine = error == E2BIG || error == ENOMEM || error == EAGAIN;
  const auto& path = invocation.words.front();
  note_ending(result, file_is_fine ? Ending::unstarted : Ending::unusable,
              (error == ENOENT ? "cannot run the interpreter of " : "cannot run ") + path + ": " +
                  std::strerror(error));
}

void wait_for_program(const Invocation& invocation, const std::function<std::string()>& prepare,
                      pid_t watcher, int result) {
  die_with_parent(watcher);
  const auto& path = invocation.words.front();
  // A missing file is not exposed, but in a sticky folder anyone could supply it.
  if (::access(path.c_str(), F_OK) != 0) {
    const char* cause = std::strerror(errno);
    return note_ending(result, Ending::unusable, "cannot run " + path + ": " + cause);
  }
  if (const auto exposure = ::geteuid() == 0 ? exposure_of(path) : std::nullopt) {
    return note_ending(result, Ending::unusable,
                       "another user could replace " + path + ": " + *exposure +
                           "; keep it where only root can change it");
  }
  const auto environment = prepare();
  die_with_parent(watcher);  // A change of user has undone it.
  const pid_t self = ::getpid();
  const pid_t program = fork_to("its process", [&] {
    die_with_parent(self);
    execute_program(invocation, environment, result);
  });
  int wait_status = 0;
  while (::waitpid(program, &wait_status, 0) < 0) {
    if (errno != EINTR) throw_errno("cannot wait for its process");
  }
  note_ending(result, Ending::ended, std::to_string(wait_status));
}

/// Closes `stream` at its end. False if it had nothing.
template <class Keep>
bool read_block(Fd& stream, Keep keep) {
  if (!stream) return false;
  std::array<char, program_block_bytes> block;
  const auto count = ::read(stream.get(), block.data(), block.size());
  if (count == 0) stream.reset();
  if (count > 0) keep(std::string_view{block.data(), static_cast<size_t>(count)});
  return count > 0;
}

}  // namespace

WatchedProgram::WatchedProgram(ProcessTree& tree, const Invocation& invocation,
                               const std::function<std::string()>& prepare)
    : tree_{tree}, answer_bytes_{invocation.answer_bytes} {
  auto result = Pipe::open();
  auto output = Pipe::open();
  auto answer = answer_bytes_ > 0 ? Pipe::open() : Pipe{};
  const pid_t watcher = ::getpid();
  tree.start([&] {
    ::dup2((answer.write ? answer : output).write.get(), STDOUT_FILENO);
    ::dup2(output.write.get(), STDERR_FILENO);
    close_all_except({result.write.get()});
    try {
      wait_for_program(invocation, prepare, watcher, result.write.get());
    } catch (const Unusable& error) {
      note_ending(result.write.get(), Ending::unusable, error.what());
    } catch (const std::exception& error) {
      note_ending(result.write.get(), Ending::unstarted, error.what());
    }
  });
  result_ = std::move(result.read);
  output_ = std::move(output.read);
  answer_ = std::move(answer.read);
}

std::array<pollfd, 2> WatchedProgram::watches() const {
  return {{{output_.get(), POLLIN}, {answer_.get(), POLLIN}}};
}

bool WatchedProgram::collect() {
  const bool had_output = read_block(output_, [&](auto bytes) { keep_output(bytes); });
  return read_block(answer_, [&](auto bytes) { keep_answer(bytes); }) || had_output;
}

void WatchedProgram::keep_output(std::string_view bytes) {
  end_.output += bytes;
  const auto excess = end_.output.size() - std::min(end_.output.size(), kept_output_bytes);
  end_.output.erase(0, excess);
  end_.dropped_bytes += excess;
}

void WatchedProgram::keep_answer(std::string_view bytes) {
  const auto room = answer_bytes_ - end_.answer.size();
  end_.answer += bytes.substr(0, room);
  if (bytes.size() > room) end_.answer_is_cut = true;
}

ProgramEnd WatchedProgram::end(std::optional<Ending> if_cut_short) {
  // No more than the largest pipe holds: a process that it left behind may write for ever.
  for (auto blocks = (size_t{1} << 20) / program_block_bytes + 1; blocks > 0 && collect();) {
    --blocks;
  }
  std::string notes;
  read_available(result_.get(), notes);
  const auto note = std::string_view{notes}.substr(0, notes.find('\0'));
  const auto text = note.substr(note.find(' ') + 1);
  end_.how = if_cut_short.value_or(
      enum_named<Ending>(note.substr(0, note.find(' '))).value_or(Ending::orphaned));
  if (end_.how == Ending::ended) {
    end_.wait_status = parse_number<int>(text).value_or(W_EXITCODE(1, 0));
  } else if (end_.how == Ending::orphaned) {
    end_.wait_status = tree_.leader_wait_status().value_or(SIGKILL);
  } else if (!if_cut_short) {
    end_.cause = text;
  }
  return std::move(end_);
}

void WatchedProgram::discard_further_output() const {
  if (!output_) return;
  fork_to("a reader", [fd = output_.get()] {
    ::prctl(PR_SET_NAME, "troupe-discard");
    close_all_except({fd});
    unblock_signals();
    ::fcntl(fd, F_SETFL, 0);
    std::array<char, program_block_bytes> block;
    while (::read(fd, block.data(), block.size()) > 0) continue;
  });
}

}  // namespace troupe::shepherd
