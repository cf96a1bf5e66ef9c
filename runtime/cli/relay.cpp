#include "runtime/cli/relay.hpp"

#include <poll.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "runtime/cli/output.hpp"

namespace troupe::cli {
namespace {

/// A write that gives up after a second or so. The job waits for a slow reader only as long as this
/// process goes on asking for output.
ssize_t write_for_a_while(int fd, std::string_view bytes) {
  struct sigaction interrupt {};
  struct sigaction previous {};
  interrupt.sa_handler = [](int) {};
  ::sigaction(SIGALRM, &interrupt, &previous);
  const itimerval ticking{.it_interval = {.tv_sec = 1}, .it_value = {.tv_sec = 1}};
  const itimerval off{};
  ::setitimer(ITIMER_REAL, &ticking, nullptr);
  const auto written = ::write(fd, bytes.data(), bytes.size());
  const int error = errno;
  ::setitimer(ITIMER_REAL, &off, nullptr);
  ::sigaction(SIGALRM, &previous, nullptr);
  errno = error;
  return written;
}

}  // namespace

Relay::Relay(OutputStream stream, int fd, const Interruption& interruption, StatusLine& status)
    : fd_{fd},
      interruption_{&interruption},
      status_{&status},
      output_{stream, 1, status, client::Reader::consumes} {}

bool Relay::pump(client::Client& client, const Job& job) {
  if (failed_ || cut_short_ == job.attempts.size()) return false;
  cut_short_.reset();
  try {
    const auto bytes = output_.peek(client, job);
    if (!bytes.empty()) deliver(bytes);
    return !bytes.empty();
  } catch (const client::Refused& refusal) {
    status_->remark("the output of job " + to_text(job.ref()) + " stops short: " + refusal.what());
    cut_short_ = job.attempts.size();
    return false;
  }
}

void Relay::deliver(std::string_view bytes) {
  const auto written = write_for_a_while(fd_, bytes);
  if (written >= 0) {
    output_.advance(written);
  } else if (errno == EAGAIN) {
    std::ignore = client::await_descriptor(fd_, POLLOUT, client::Deadline{std::chrono::seconds{1}});
  } else if (errno != EINTR) {
    // A reader that has seen enough, like `head`, needs no telling.
    if (errno != EPIPE) say(std::string{"cannot write the job's output: "} + std::strerror(errno));
    failed_ = closed_ = true;
  }
  // Whoever interrupts a write that blocks does not want to wait for the reader.
  if (std::cmp_less(written, bytes.size()) && interruption_->signal() != 0) failed_ = true;
}

}  // namespace troupe::cli
