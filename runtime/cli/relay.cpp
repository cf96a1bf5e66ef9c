#include "runtime/cli/relay.hpp"

#include <poll.h>
#include <unistd.h>

#include <cstring>

#include "runtime/cli/output.hpp"

namespace troupe::cli {

Relay::Relay(OutputStream stream, const Interruption& interruption, StatusLine& status)
    : fd_{stream == OutputStream::out ? STDOUT_FILENO : STDERR_FILENO},
      interruption_{&interruption},
      status_{&status},
      output_{stream, 1, status} {}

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
  const auto written = ::write(fd_, bytes.data(), bytes.size());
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
