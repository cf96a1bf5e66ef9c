#include "runtime/shepherd/step/shepherd.hpp"

#include <array>

#include "protocol/records/limits.hpp"
#include "protocol/records/text.hpp"
#include "runtime/shepherd/spool/group_folders.hpp"
#include "runtime/shepherd/step/contact_lease.hpp"
#include "runtime/shepherd/step/foreman_line.hpp"
#include "runtime/shepherd/step/keeper.hpp"
#include "runtime/shepherd/step/kept_stream.hpp"
#include "runtime/shepherd/step/pbs_job.hpp"
#include "runtime/shepherd/step/placement.hpp"
#include "runtime/shepherd/step/stop_notice.hpp"
#include "runtime/shepherd/step/task_hooks.hpp"
#include "runtime/shepherd/step/time_limit.hpp"
#include "runtime/shepherd/step/verdict.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

/// For a runner to pass on the last output and the ends of tasks that had to be killed.
constexpr std::chrono::seconds runner_reprieve{2};

/// An element whose sibling was short probably is too. If it ends within this time, one report and
/// one commit tell of its start and its end.
constexpr std::chrono::milliseconds short_element{10};

/// The tree has up to three leaders in turn: for the task prolog, the program and the task epilog.
class Shepherd {
 public:
  Shepherd(Site& site, Belongings& belongings, Assignment assignment, StepFile file)
      : site_{site},
        file_{std::move(file)},
        signals_{belongings.signals},
        script_{belongings.script},
        assignment_{std::move(assignment)},
        kill_timeout_{std::min(assignment_.launch->kill_timeout, limits::longest_duration)},
        hook_timeout_{std::min(assignment_.launch->hook_timeout, limits::longest_duration)},
        time_limit_{assignment_.launch->spec.policies},
        contact_lease_{site.contact, assignment_.launch->spec.policies},
        stop_notice_{*assignment_.launch},
        tree_{assignment_.lease},
        status_{.report = {.step = assignment_.launch->step, .phase = StepPhase::launching}},
        is_element_{assignment_.array().has_value()},
        follows_sibling_{std::exchange(belongings.has_served, true)} {}

  bool run() {
    // Orders given before this process held its lock came without a signal.
    orders_ = file_.orders();
    status_.report.stop = orders_.stop ? orders_.stop : contact_lease_.lapse(Clock::now());
    if (orders_.limit) time_limit_.change(orders_.limit->time_limit, Clock::now());
    signals_wait_ = orders_.signal_count > 0;
    if (!status_.report.stop && !orders_.forget && passes_task_prolog() && launch()) {
      while (Clock::now() < kill_at_ && follow_program()) continue;
      if (has_runner() && !tree_.leader_wait_status() && !orders_.forget) kill_tasks_first();
    }
    finish();
    return status_.stuck.empty();
  }

 private:
  bool has_runner() const { return assignment_.claim.runner_uid.has_value(); }

  bool passes_task_prolog() {
    const auto& launch = *assignment_.launch;
    if (launch.task_prolog.empty() || holds_allocation(launch)) return true;
    try {
      note_task_prolog(true);
      auto end = follow_hook(start_task_prolog(site_, assignment_, tree_), &Shepherd::react);
      assignment_.prolog_answer = end.answer;
      start_.failure = task_prolog_failure(std::move(end), hook_timeout_);
      note_task_prolog(false);
    } catch (const std::runtime_error& error) {
      start_.failure = node_fault(JobState::launch_failed, error.what());
    }
    // Clearing up after the hook may have taken seconds.
    react(orders_signal);
    return !start_.failure && !status_.report.stop;
  }

  void note_task_prolog(bool is_running) {
    status_.is_in_task_prolog = is_running;
    file_.write(status_);
  }

  bool launch() {
    const auto launch = assignment_.launch;
    try {
      if (!launch->payload->script.empty() && !has_runner()) {
        script_.write(launch->step, launch->payload->script, launch->owner);
      }
      pbs_scratch_.make(assignment_.launch, site_.node_name);
      const auto keep = [&](KeptStream& kept, OutputStream stream) {
        kept.open(site_.spool, launch->step, stream, launch->owner);
      };
      Pipe last_words;
      if (has_runner()) {
        last_words = Pipe::open();
      } else {
        if (assignment_.paths.output.empty()) keep(output_, OutputStream::out);
        if (assignment_.paths.error.empty()) keep(error_, OutputStream::err);
      }
      const auto foreman_line = has_foreman(*launch) ? prepare_for_foreman() : Fd{};
      auto result = Pipe::open();
      const StartPipes pipes{result.write.get(), output_.job_end(), error_.job_end(),
                             last_words.write.get(), foreman_line.get()};
      tree_.start([&] { start_job(site_, assignment_, pipes); });
      start_result_ = std::move(result.read);
      last_words_ = std::move(last_words.read);
    } catch (const std::exception& error) {
      start_.failure = node_fault(JobState::launch_failed, error.what());
      return false;
    }
    is_launched_ = true;
    output_.close_job_end();
    error_.close_job_end();
    // Only a task epilog still needs it, and a script can be megabytes.
    if (launch->task_epilog.empty() || holds_allocation(*launch)) assignment_.launch.reset();
    return true;
  }

  /// Gives its end of the line.
  Fd prepare_for_foreman() {
    const auto& launch = *assignment_.launch;
    create_group_folder(site_.spool, launch.step, launch.owner);
    // The tasks have logs of their own, so they wait for no reader who is not there.
    output_.hurry();
    error_.hurry();
    return foreman_.open(launch.payload->tasks);
  }

  /// False once the job has ended: with its first process, or after a stop with its last.
  bool follow_program() {
    // Of the start's result, only its end is of interest, and poll always reports that.
    std::array<pollfd, 5> watched{{{start_result_.get(), 0},
                                   output_.watch(),
                                   error_.watch(),
                                   {signals_.fd(), POLLIN},
                                   foreman_.watch()}};
    const auto& [start, output, error, signals, foreman] = watched;
    poll_until(watched, std::min({next_deadline(), output_.next_deadline(), error_.next_deadline(),
                                  tree_.next_memory_sample(), news_due_at()}));
    if (foreman.revents != 0) foreman_.listen(status_.report.tasks);
    if (start.revents != 0) on_start_result();
    output_.advance(output);
    error_.advance(error);
    const auto signal = signals.revents != 0 ? signals_.next() : std::nullopt;
    // First, so that a job which has ended by itself is not called stopped.
    const bool has_processes = tree_.reap();
    if (tree_.leader_wait_status() && !(status_.report.stop && has_processes)) return false;
    tree_.sample_memory();
    react(signal);
    if (Clock::now() >= news_due_at()) publish_status();
    return true;
  }

  /// The tasks' first news goes with the report that the step is running.
  Deadline news_due_at() const {
    return start_.started ? std::min(start_news_due_at_, foreman_.news_due_at()) : never;
  }

  void publish_status() {
    publish(site_, file_, status_);
    foreman_.note_published();
    start_news_due_at_ = never;
  }

  void kill_tasks_first() {
    tree_.send({SIGKILL}, SignalTarget::children);
    const auto until = Clock::now() + runner_reprieve;
    while (tree_.reap() && !tree_.leader_wait_status() && Clock::now() < until) {
      pollfd signals{signals_.fd(), POLLIN};
      poll_until({&signals, 1}, until);
      signals_.next();
    }
  }

  /// Returns once the hook and all that it has started are gone.
  ProgramEnd follow_hook(WatchedProgram hook, void (Shepherd::*on_wake)(std::optional<int>)) {
    const auto overdue_at = Clock::now() + hook_timeout_;
    std::optional<Ending> cut_short;
    while (!cut_short) {
      const auto [output, answer] = hook.watches();
      std::array<pollfd, 3> watched{{{signals_.fd(), POLLIN}, output, answer}};
      poll_until(watched, std::min(overdue_at, next_deadline()));
      hook.collect();
      const auto signal = signals_.next();
      tree_.reap();
      (this->*on_wake)(signal);
      if (tree_.leader_wait_status()) break;
      if (Clock::now() >= kill_at_) cut_short = Ending::stopped;
      if (Clock::now() >= overdue_at) cut_short = Ending::overdue;
    }
    survivors_ = kill_all(search_);
    return hook.end(cut_short);
  }

  /// They hold during a long grace too, for as long as they could bring the KILL forward.
  bool limits_matter() const { return kill_at_ > Clock::now() + kill_timeout_; }

  Deadline next_deadline() const {
    if (!limits_matter() || status_.held_outcome) return kill_at_;
    return std::min({kill_at_, time_limit_.next_deadline(), contact_lease_.runs_out_at()});
  }

  void react(std::optional<int> signal) {
    if (signal == SIGTERM) stop({JobState::lost, "its shepherd was told to end by SIGTERM"});
    if (signal == orders_signal || (signals_wait_ && start_.started)) obey();
    if (limits_matter()) watch_limits();
  }

  /// The outcome stands, so only orders that are new can cut the task epilog short.
  void react_in_epilog(std::optional<int> signal) {
    const auto orders = signal == orders_signal ? file_.orders() : orders_;
    if (signal == SIGTERM) kill_at_ = std::min(kill_at_, Clock::now() + kill_timeout_);
    if (orders.stop && !orders_.stop) {
      kill_at_ = std::min(kill_at_, Clock::now() + orders.grace(kill_timeout_));
    }
    if (orders.forget && !orders_.forget) kill_at_ = Clock::now();
  }

  void on_start_result() {
    std::string message;
    read_available(start_result_.get(), message);
    start_result_.reset();
    start_ = StartResult::parse(message);
    if (!start_.started) return;
    time_limit_.start(Clock::now());
    auto& report = status_.report;
    report.phase = std::max(report.phase, StepPhase::running);
    report.started_at = wall_clock();
    report.process = Step{.number = report.step.number,
                          .node = site_.node_name,
                          .pid = tree_.leader(),
                          .output_path = assignment_.paths.output,
                          .error_path = assignment_.paths.error};
    foreman_.listen(report.tasks);
    if (!follows_sibling_) return publish_status();
    status_.written_at = ticks_now();
    file_.write(status_);
    start_news_due_at_ = Clock::now() + short_element;
  }

  void obey() {
    orders_ = file_.orders();
    if (orders_.limit) time_limit_.change(orders_.limit->time_limit, Clock::now());
    // A signal is meant for the user's program, so it waits until there is one.
    signals_wait_ = !start_.started;
    if (!signals_wait_ && orders_.signal_count > signals_sent_) {
      const auto fresh = std::min(orders_.signal_count - signals_sent_, orders_.signals.size());
      for (const auto& order : std::span{orders_.signals}.last(fresh)) {
        pass_on(order.signal, order.step ? SignalTarget::steps : order.target);
      }
      signals_sent_ = orders_.signal_count;
    }
    if (orders_.stop) stop(*orders_.stop, orders_.grace(kill_timeout_));
    if (!orders_.forget) return;
    kill_at_ = Clock::now();
    if (!status_.report.stop) status_.report.stop = {JobState::lost, "the controller gave it up"};
  }

  void pass_on(int signal, SignalTarget target) const {
    if (has_runner()) return tree_.send({signal}, SignalTarget::children);
    if (target == SignalTarget::steps) return;
    tree_.send({signal}, foreman_.was_opened() ? SignalTarget::children : target);
  }

  void watch_limits() {
    const auto now = Clock::now();
    if (const auto lapse = contact_lease_.lapse(now)) {
      // The retry counts from the lease's end, however late this process has woken.
      kill_at_ = contact_lease_.runs_out_at() + kill_timeout_;
      return stop(*lapse);
    }
    if (const auto warning = time_limit_.take_warning(now)) {
      pass_on(warning->signal, warning->target);
    }
    if (const auto limit = time_limit_.reached(now)) {
      stop({JobState::timed_out, "reached its time limit of " + to_text(*limit)});
    }
  }

  /// The first stop names the cause. A later one can only hasten the KILL.
  void stop(const StopRequest& request, std::optional<Duration> grace = {}) {
    if (!status_.report.stop) {
      status_.report.stop = request;
      status_.report.phase = StepPhase::killing;
      publish_status();
      // A script dies of TERM at once, while its children may be saving their work.
      tree_.spare_followers(is_launched_);
      output_.hurry();
      error_.hurry();
      if (start_.started) stop_notice_.append(request, site_.node_name, assignment_);
      ask_all_to_end();
    }
    kill_at_ = std::min(kill_at_, Clock::now() + grace.value_or(kill_timeout_));
  }

  void ask_all_to_end() const {
    // Each of its tasks has a signal and a time of its own.
    if (foreman_.was_opened()) return tree_.send({SIGCONT, SIGTERM}, SignalTarget::leader);
    if (!has_runner()) return tree_.send({SIGCONT, SIGTERM}, SignalTarget::all);
    // The runner first, so that it starts no more tasks once they have been looked for.
    for (const auto target : {SignalTarget::leader, SignalTarget::children}) {
      tree_.send({SIGCONT, SIGTERM}, target);
    }
  }

  std::string last_words() const {
    std::string words;
    if (last_words_) read_available(last_words_.get(), words);
    return printable(words);
  }

  void finish() {
    tree_.spare_followers(false);
    survivors_ = kill_all(search_);
    if (start_result_) on_start_result();
    foreman_.listen(status_.report.tasks);
    output_.drain();
    error_.drain();
    is_element_ ? script_.set_aside() : script_.remove();

    auto used = tree_.consumption();
    status_.report.usage = used.usage;
    status_.report.usage.output_bytes = output_.length();
    status_.report.usage.error_bytes = error_.length();
    auto outcome = verdict({.start = start_,
                            .wait_status = is_launched_ ? tree_.leader_wait_status() : std::nullopt,
                            .stop = status_.report.stop,
                            .ran_out_of_memory = used.ran_out_of_memory,
                            .memory_limit = assignment_.lease ? assignment_.lease->memory_limit : 0,
                            .output_loss = (output_.loss().empty() ? error_ : output_).loss(),
                            .last_words = last_words(),
                            .has_foreman = foreman_.was_opened(),
                            .of_tasks = foreman_.outcome()});
    if (is_launched_ && assignment_.launch) {
      if (const auto fault = run_task_epilog(outcome); !fault.empty()) {
        outcome.detail += "; " + fault;
      }
      used = tree_.consumption();
    }
    pbs_scratch_.remove();
    status_.cgroup_is_reusable = used.cgroup_is_reusable && start_.started && survivors_.empty();
    status_.end(std::move(outcome));
    see_off(site_, file_, status_, assignment_.claim.job, std::move(survivors_), search_);
  }

  /// Gives its fault, if it has one.
  std::string run_task_epilog(Outcome outcome) {
    outcome.detail = abridged(outcome.detail, max_detail_bytes);
    // On record first, so that not even the death of this process changes it.
    status_.held_outcome = outcome;
    status_.written_at = ticks_now();
    // A start that was to be reported with the end cannot wait that long.
    start_news_due_at_ == never ? file_.write(status_) : publish_status();
    orders_ = file_.orders();
    kill_at_ = never;
    ProgramEnd end;
    try {
      end = follow_hook(start_task_epilog(site_, assignment_, tree_, outcome),
                        &Shepherd::react_in_epilog);
    } catch (const std::runtime_error& error) {
      end.cause = error.what();
    }
    return fault_of("task epilog", end, hook_timeout_);
  }

  const Site& site_;
  StepFile file_;
  SignalQueue& signals_;
  ScriptFile& script_;
  Assignment assignment_;
  Duration kill_timeout_;
  Duration hook_timeout_;
  TimeLimit time_limit_;
  ContactLease contact_lease_;
  StopNotice stop_notice_;
  ProcessTree tree_;
  Search search_ = [this] { return tree_.remaining(); };
  std::vector<Process> survivors_;
  Status status_;
  bool is_element_;
  bool follows_sibling_;
  Orders orders_;  ///< As last read.

  PbsScratch pbs_scratch_;
  KeptStream output_;
  KeptStream error_;
  bool is_launched_ = false;
  Fd start_result_;  ///< Open until the child has become the program, or died.
  StartResult start_;
  Deadline start_news_due_at_ = never;
  Fd last_words_;
  ForemanLine foreman_;
  bool signals_wait_ = false;
  uint64_t signals_sent_ = 0;
  Deadline kill_at_ = never;
};

}  // namespace

bool keep_step(Site& site, Belongings& belongings, Assignment assignment, StepFile file) {
  return Shepherd{site, belongings, std::move(assignment), std::move(file)}.run();
}

}  // namespace troupe::shepherd
