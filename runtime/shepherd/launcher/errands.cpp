#include "runtime/shepherd/launcher/errands.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <stdexcept>

#include "runtime/shepherd/system/processes.hpp"

namespace troupe::shepherd {
namespace {

constexpr size_t max_errands = 128;

/// An answer follows its length, so one that was cut short is told from a whole one.
std::string with_length(const std::string& answer) {
  return std::to_string(answer.size()) + ' ' + answer;
}

std::optional<std::string> without_length(std::string received) {
  const auto blank = received.find(' ');
  if (blank == std::string::npos) return std::nullopt;
  if (received.substr(0, blank) != std::to_string(received.size() - blank - 1)) return std::nullopt;
  received.erase(0, blank + 1);
  return received;
}

}  // namespace

void Errands::start(const Work& work, Duration patience, Completion done) {
  if (errands_.size() >= max_errands) throw std::runtime_error{"the node is busy"};
  auto pipe = Pipe::open();
  const pid_t child = fork_to("a process", [&] {
    ::dup2(STDOUT_FILENO, STDERR_FILENO);
    close_all_except({pipe.write.get()});
    std::ignore = write_all(pipe.write.get(), with_length(work()));
  });
  errands_.push_back({.process = open_pidfd(child),
                      .pipe = std::move(pipe.read),
                      .deadline = Clock::now() + patience,
                      .done = std::move(done)});
}

void Errands::add_watches(std::vector<pollfd>& watched) const {
  for (const auto& errand : errands_) watched.push_back({errand.pipe.get(), POLLIN});
}

Deadline Errands::next_deadline() const {
  auto next = never;
  for (const auto& errand : errands_) next = std::min(next, errand.deadline);
  return next;
}

void Errands::advance() {
  errands_.remove_if([](Errand& errand) {
    if (read_available(errand.pipe.get(), errand.answer)) {
      if (Clock::now() < errand.deadline) return false;
      send_signal(errand.process, SIGKILL);
    }
    errand.done(without_length(std::move(errand.answer)));
    return true;
  });
}

}  // namespace troupe::shepherd
