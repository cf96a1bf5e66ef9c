#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <iostream>
#include <nlohmann/json.hpp>

#include "fake_daemon.hpp"
#include "runtime/cli/dispatch.hpp"
#include "tests/support/scratch.hpp"

namespace troupe::test {

using namespace std::chrono_literals;
using Json = nlohmann::json;

/// Diverts a standard stream while it exists.
class Capture {
 public:
  explicit Capture(int stream) : stream_{stream} {
    std::cout.flush();
    ::dup2(file_.get(), stream_);
  }
  ~Capture() { ::dup2(original_.get(), stream_); }
  std::string text() const { return read_file("/proc/self/fd/" + std::to_string(file_.get())); }

 private:
  int stream_;
  Fd original_{::dup(stream_)};
  Fd file_{::memfd_create("captured", 0)};
};

struct Commanding {
  Scratch folder;
  Home home{folder.path()};
  std::string out;
  std::string err;

  Commanding() { ::setenv("TROUPE_HOME", home.path.c_str(), 1); }

  int troupe(std::vector<std::string> words) {
    const Capture stdout_capture{STDOUT_FILENO};
    const Capture stderr_capture{STDERR_FILENO};
    const int code = cli::dispatch(std::move(words));
    out = stdout_capture.text();
    err = stderr_capture.text();
    return code;
  }
};

inline bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != text.npos;
}

inline api::JobView ended_job(JobId id, const Outcome& outcome) {
  const Instant start{1'700'000'000s};
  const Attempt attempt{.number = 1,
                        .shares = {{.node = "n1"}},
                        .stages = {{Stage::queued, start},
                                   {Stage::launch, start + 2s},
                                   {Stage::running, start + 2250ms}},
                        .steps = {{.pid = 77}},
                        .ended_at = start + 10s,
                        .outcome = outcome,
                        .usage = {1500ms, 4096}};
  return {.job = {.id = id, .state = outcome.state, .attempts = {attempt}, .outcome = outcome}};
}

inline const Outcome success{.state = JobState::succeeded, .exit_status = 0};
inline const Outcome failure{
    .state = JobState::failed, .exit_status = 3, .detail = "exited with 3"};

}  // namespace troupe::test
