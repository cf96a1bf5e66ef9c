#include <fcntl.h>

#include <algorithm>

#include "runtime/cli/commands.hpp"
#include "runtime/cli/following.hpp"
#include "runtime/cli/interruption.hpp"
#include "runtime/cli/nomad_file.hpp"
#include "runtime/cli/relay.hpp"
#include "runtime/cli/submission.hpp"
#include "runtime/cli/terminal_job.hpp"
#include "runtime/cli/views/job_text.hpp"

namespace troupe::cli {
namespace {

using namespace std::chrono_literals;

/// A shorter wait needs no explaining.
constexpr Duration explain_after = 1s;

/// A job, attended from its submission to its end.
class Attendance {
 public:
  explicit Attendance(config::Submission submission) {
    add_relay(OutputStream::out, submission.relayed.output);
    add_relay(OutputStream::err, submission.relayed.error);
    job_ = send_job(client_, std::move(submission));
    ride_out_restarts(client_, status_);
  }

  int see_through() {
    bool flowed = false;
    for (;;) {
      cancel_if_abandoned();
      const auto view = client_.call(api::AwaitJob{.job = job_, .patience = pace_.next(flowed)});
      mention_losses(view.job);
      explain_wait(view.job);
      flowed = relay_output(view.job);
      if (const auto& outcome = view.job.outcome) {
        while (flowed) flowed = relay_output(view.job);
        if (!awaits_output() || interruption_.signal() != 0) return conclude(view, *outcome);
      }
    }
  }

 private:
  void add_relay(OutputStream stream, std::optional<int> fd) {
    if (!fd) return;
    // Before there is a connection, which could take the number.
    const int mode = ::fcntl(*fd, F_GETFL);
    const bool is_usual = *fd == 1 || *fd == 2;
    if (!is_usual && (mode < 0 || (mode & O_ACCMODE) == O_RDONLY)) {
      throw std::runtime_error{std::string{stream == OutputStream::out ? "--output" : "--error"} +
                               ": descriptor " + std::to_string(*fd) +
                               " is not open for writing; open it, or name a file"};
    }
    relays_.emplace_back(stream, *fd, interruption_, status_);
  }

  void cancel_if_abandoned() {
    const int signal = interruption_.signal();
    if (cancelled_ || (signal == 0 && std::ranges::none_of(relays_, &Relay::is_closed))) return;
    cancelled_ = true;
    status_.clear();
    if (signal == SIGINT) say("cancelling job " + to_text(job_) + "; Ctrl-C again leaves at once");
    try {
      client_.call(api::Act{job_, command::Cancel{}});
    } catch (const client::Refused& refusal) {
      if (refusal.kind != RefusalKind::wrong_state) throw;  // Else it has just ended.
    }
  }

  bool awaits_output() const { return std::ranges::any_of(relays_, &Relay::is_held_up); }

  /// Else the output would seem to start over for no reason.
  void mention_losses(const Job& job) {
    for (; attempts_seen_ + (job.state == JobState::pending ? 0 : 1) < job.attempts.size();
         ++attempts_seen_) {
      const auto& attempt = job.attempts[attempts_seen_];
      const auto& outcome = attempt.outcome;
      if (attempt.steps.empty() || !outcome || outcome->state != JobState::lost) continue;
      status_.remark("attempt " + std::to_string(attempt.number) + " of job " + to_text(job_) +
                     " was lost, and it runs again: " + outcome->detail);
    }
  }

  void explain_wait(const Job& job) {
    // Once the job has written to the terminal, its last line is not ours to erase.
    const bool is_waiting = job.state == JobState::pending || job.state == JobState::starting;
    if (!is_waiting || has_output_) return status_.clear();
    if (!status_.is_visible() || !next_explanation_.has_passed()) return;
    status_.show(job_sentence(client_.call(api::ShowJob{job_})));
    next_explanation_ = client::Deadline{explain_after};
  }

  bool relay_output(const Job& job) {
    if (job.attempts.empty()) return false;
    if (!job.attempts.back().steps.empty()) status_.clear();
    bool flowed = false;
    for (auto& relay : relays_) {
      // A write may block for as long as the reader likes, so the cancel must go first.
      if (!job.outcome) cancel_if_abandoned();
      flowed = relay.pump(client_, job) || flowed;
    }
    has_output_ = has_output_ || flowed;
    return flowed;
  }

  int conclude(const api::JobView& view, const Outcome& outcome) {
    // A job that ran its course has spoken for itself.
    const bool ran_its_course = outcome.state == JobState::succeeded ||
                                (outcome.state == JobState::failed && !outcome.signal);
    const bool has_gaps = std::ranges::any_of(relays_, &Relay::has_gaps);
    if (!ran_its_course || has_gaps) say(job_sentence(view));
    const int code = exit_code(outcome);
    const bool is_whole =
        !has_gaps && !awaits_output() && std::ranges::none_of(relays_, &Relay::has_failed);
    return code == 0 && !is_whole ? 1 : code;
  }

  Interruption interruption_;  // From before the submission, so that no signal leaves a job behind.
  StatusLine status_;
  client::Client client_;
  JobRef job_;
  std::vector<Relay> relays_;
  Pace pace_;
  client::Deadline next_explanation_{explain_after};
  size_t attempts_seen_ = 0;
  bool has_output_ = false;
  bool cancelled_ = false;
};

config::Submission job_to_run(const Invocation& call) {
  auto here = surroundings();
  auto file = read_nomad_file(call, here, config::DefaultOutput::caller);
  if (!file) return read_job(call, here, config::DefaultOutput::caller);
  auto& [submission, user, count] = file->groups.front();
  if (file->definition.parameters || file->groups.size() > 1 || count != 1 || !user.empty()) {
    throw UsageError{"`run` follows one allocation, which names no user; use `troupe submit`"};
  }
  return std::move(submission);
}

}  // namespace

int commands::run(const Invocation& call) {
  auto submission = job_to_run(call);
  if (submission.spec.array) {
    throw UsageError{"`run` follows one job; for an array use `troupe submit`, then `troupe wait`"};
  }
  if (submission.dry_run) {
    print_reading(submission);
    return 0;
  }
  if (submission.json) throw UsageError{"`run` prints the job's own output, so it has no --json"};
  if (!submission.pty) return Attendance{std::move(submission)}.see_through();
  const auto& streams = submission.spec.streams;
  if (!submission.payload.script.empty())
    throw UsageError{"--pty runs a command; put -- before it"};
  if (!streams.input.empty() || !streams.output.empty() || !streams.error.empty()) {
    throw UsageError{"--pty cannot be combined with --input, --output or --error"};
  }
  return run_on_terminal(std::move(submission), "troupe");
}

}  // namespace troupe::cli
