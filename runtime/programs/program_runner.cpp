#include "runtime/programs/program_runner.hpp"

#include <sys/eventfd.h>

#include <algorithm>

#include "protocol/records/limits.hpp"

namespace troupe {
namespace {

constexpr size_t most_runs = 20'000;

}  // namespace

ProgramRunner::ProgramRunner(std::string shepherd, OnEnd on_end)
    : shepherd_{std::move(shepherd)},
      on_end_{std::move(on_end)},
      wake_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
  if (!wake_) throw_errno("cannot create an event for the thread that runs programs");
  thread_ = std::thread{[this] { serve(); }};
}

ProgramRunner::~ProgramRunner() {
  {
    const std::lock_guard lock{mutex_};
    is_closing_ = true;
  }
  ::eventfd_write(wake_.get(), 1);
  thread_.join();
}

void ProgramRunner::start(uint64_t tag, ProgramCall call) {
  const std::lock_guard lock{mutex_};
  auto& run = arrivals_.emplace_back();
  run.tag = tag;
  run.deadline =
      shepherd::Clock::now() + std::min(call.commission.timeout, limits::longest_duration);
  run.call = std::move(call);
  ::eventfd_write(wake_.get(), 1);
}

void ProgramRunner::stop(uint64_t tag) {
  const std::lock_guard lock{mutex_};
  stops_.push_back(tag);
  ::eventfd_write(wake_.get(), 1);
}

void ProgramRunner::serve() {
  for (;;) {
    take_requests();
    if (is_leaving_ && runs_.empty()) return;
    start_those_due();
    try {
      follow_wardens();
    } catch (const std::system_error&) {
      // The kernel has no memory to poll with. The wardens keep their deadlines meanwhile.
      std::this_thread::sleep_for(std::chrono::milliseconds{100});
    }
  }
}

void ProgramRunner::take_requests() {
  std::vector<uint64_t> stops;
  {
    const std::lock_guard lock{mutex_};
    eventfd_t count = 0;
    ::eventfd_read(wake_.get(), &count);
    runs_.splice(runs_.end(), arrivals_);
    stops.swap(stops_);
    is_leaving_ = is_closing_;
  }
  std::ranges::sort(stops);
  runs_.remove_if([&](Run& run) {
    if (!is_leaving_ && !std::ranges::binary_search(stops, run.tag)) return false;
    run.warden ? run.warden->stop() : report(run, {.how = shepherd::Ending::stopped});
    return !run.warden;
  });
  for (; runs_.size() > most_runs && !runs_.back().warden; runs_.pop_back()) {
    report(runs_.back(), {.cause = std::to_string(most_runs) + " others run or wait already"});
  }
}

void ProgramRunner::start_those_due() {
  runs_.remove_if([&](Run& run) {
    auto failure = run.warden ? std::nullopt : try_to_start(run);
    if (!failure) return false;
    report(run, std::move(*failure));
    return true;
  });
}

std::optional<ProgramEnd> ProgramRunner::try_to_start(Run& run) {
  auto& running = running_by_role_[run.call.role];
  if (shepherd::Clock::now() >= run.deadline) {
    return ProgramEnd{.cause = "its turn did not come within " +
                               to_text(run.call.commission.timeout) + "; at most " +
                               std::to_string(run.call.most_at_once) + " run at once"};
  }
  if (running >= run.call.most_at_once) return std::nullopt;
  try {
    run.warden.emplace(shepherd_, run.call, run.deadline);
  } catch (const std::exception& error) {
    return ProgramEnd{.cause = error.what()};
  }
  ++running;
  std::string{}.swap(run.call.input);
  return std::nullopt;
}

void ProgramRunner::follow_wardens() {
  std::vector<pollfd> watched{{wake_.get(), POLLIN}};
  auto deadline = shepherd::never;
  for (const auto& run : runs_) {
    deadline = std::min(deadline, run.warden ? run.warden->next_deadline() : run.deadline);
    if (run.warden) std::ranges::copy(run.warden->watches(), std::back_inserter(watched));
  }
  shepherd::poll_until(watched, deadline);

  auto events = watched.begin() + 1;
  runs_.remove_if([&](Run& run) {
    if (!run.warden) return false;
    auto end = run.warden->advance(events[0].revents != 0 || events[1].revents != 0);
    events += 2;
    if (!end) return false;
    --running_by_role_[run.call.role];
    report(run, std::move(*end));
    return true;
  });
}

void ProgramRunner::report(const Run& run, ProgramEnd end) {
  if (!is_leaving_) on_end_(run.tag, std::move(end));
}

}  // namespace troupe
