#include "runtime/shepherd/launcher/shepherd_pool.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>

#include "runtime/shepherd/step/handover.hpp"
#include "runtime/shepherd/step/shepherd_process.hpp"

namespace troupe::shepherd {
namespace {

/// From a shepherd's latest assignment. Beside a longer step, a fork costs nothing.
constexpr std::chrono::milliseconds line_lifetime{500};
/// Each is a descriptor that every fork copies.
constexpr size_t most_lines = 128;

}  // namespace

// Spares hold locks on the launcher's cgroups, which it is about to remove.
ShepherdPool::~ShepherdPool() {
  for (const auto& [pid, line] : lines_) {
    if (!line.is_spare) continue;
    ::shutdown(line.socket.get(), SHUT_RDWR);
    ::kill(pid, SIGCONT);
    ::waitpid(pid, nullptr, WUNTRACED);
  }
}

pid_t ShepherdPool::assign(Assignment& assignment, StepFile& file) {
  const auto array = assignment.array();
  const auto uid = assignment.launch->owner.uid;
  const auto closes_at = Clock::now() + line_lifetime;
  const auto spare = std::ranges::find_if(lines_, [&](const auto& entry) {
    return entry.second.is_spare && entry.second.array == array && entry.second.uid == uid;
  });
  if (spare != lines_.end()) {
    auto& [pid, line] = *spare;
    if (hand_over(line.socket, assignment, file, site_.spool)) {
      line.closes_at = closes_at;
      line.is_spare = false;
      return pid;
    }
    lines_.erase(spare);
  }
  auto ends = array && lines_.size() < most_lines ? LineEnds::open() : LineEnds{};
  const auto pid = fork_to("a shepherd", [&] {
    run_shepherd(site_, std::move(assignment), std::move(file), ends.shepherd);
  });
  if (array && ends.launcher) lines_[pid] = {std::move(ends.launcher), *array, uid, closes_at};
  return pid;
}

void ShepherdPool::release(pid_t shepherd) {
  if (const auto line = lines_.find(shepherd); line != lines_.end()) line->second.is_spare = true;
}

Deadline ShepherdPool::next_dismissal() const {
  auto earliest = never;
  for (const auto& [pid, line] : lines_) earliest = std::min(earliest, line.closes_at);
  return earliest;
}

void ShepherdPool::dismiss_overdue() {
  const auto now = Clock::now();
  std::erase_if(lines_, [&](const auto& entry) { return entry.second.closes_at <= now; });
}

}  // namespace troupe::shepherd
