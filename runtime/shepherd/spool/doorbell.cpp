#include "runtime/shepherd/spool/doorbell.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <climits>

#include "runtime/shepherd/spool/spool.hpp"
#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {

Doorbell::Doorbell(const std::string& path) {
  if (::mkfifo(path.c_str(), 0600) != 0 && errno != EEXIST) throw_errno("cannot create " + path);
  fifo_.reset(::open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  if (!fifo_) throw_errno("cannot open " + path);
}

void Doorbell::ring(const StepId& step) const {
  std::ignore = write_all(fifo_.get(), step_name(step) + '\n');
}

std::optional<std::vector<StepId>> Doorbell::answer() const {
  std::string lines;
  read_available(fifo_.get(), lines);
  // No pipe is smaller than PIPE_BUF, so one that held half of that has refused no ring.
  if (lines.size() > PIPE_BUF / 2) return std::nullopt;
  std::vector<StepId> steps;
  for (const auto line : split(lines, '\n')) {
    if (const auto step = parse_step_name(line)) steps.push_back(*step);
  }
  return steps;
}

}  // namespace troupe::shepherd
