#include "runtime/shepherd/step/shepherd.hpp"

#include <array>

#include "protocol/records/limits.hpp"
#include "runtime/shepherd/step/keeper.hpp"
#include "runtime/shepherd/step/kept_stream.hpp"
#include "runtime/shepherd/step/script.hpp"
#include "runtime/shepherd/step/time_limit.hpp"
#include "runtime/shepherd/step/verdict.hpp"

namespace troupe::shepherd {
namespace {

class Shepherd {
 public:
  Shepherd(const Site& site, const StepFile& file, Assignment assignment)
      : site_{site},
        file_{file},
        assignment_{std::move(assignment)},
        kill_timeout_{std::min(assignment_.launch->kill_timeout, limits::longest_duration)},
        time_limit_{assignment_.launch->spec.policies},
        tree_{assignment_.lease},
        status_{.report = {.step = assignment_.launch->step, .phase = StepPhase::launching}} {}

  void run() {
    // Orders given before this process held its lock came without a signal.
    const auto early = file_.orders();
    status_.report.stop = early.stop;
    if (early.limit) time_limit_.change(early.limit->time_limit, Clock::now());
    if (!early.stop && !early.forget && launch()) {
      signals_wait_ = early.signal_count > 0;
      while (!tree_.leader_wait_status() && Clock::now() < kill_at_) handle_events();
    }
    finish();
  }

 private:
  bool launch() {
    try {
      const auto& launch = *assignment_.launch;
      if (!launch.payload->script.empty()) {
        script_path_ = site_.spool.script_file(launch.step);
        write_script(script_path_, launch.payload->script, launch.owner);
      }
      const auto keep = [&](KeptStream& kept, OutputStream stream) {
        kept.open(site_.spool.output_file(launch.step, stream), launch.owner);
      };
      if (assignment_.paths.output.empty()) keep(output_, OutputStream::out);
      if (assignment_.paths.error.empty()) keep(error_, OutputStream::err);
      auto result = Pipe::open();
      const StartPipes pipes{result.write.get(), output_.job_end(), error_.job_end()};
      tree_.start([&] { start_job(site_, assignment_, pipes); });
      start_result_ = std::move(result.read);
    } catch (const std::exception& error) {
      start_.failure = node_fault(JobState::launch_failed, error.what());
      return false;
    }
    output_.close_job_end();
    error_.close_job_end();
    assignment_.launch.reset();  // A script can be megabytes.
    return true;
  }

  void handle_events() {
    // Of the start's result, only its end is of interest, and poll always reports that.
    std::array<pollfd, 4> watched{{{start_result_.get(), 0},
                                   {output_.own_end(), POLLIN},
                                   {error_.own_end(), POLLIN},
                                   {signals_.fd(), POLLIN}}};
    const auto& [start, output, error, signals] = watched;
    poll_until(watched, status_.report.stop ? kill_at_ : time_limit_.next_deadline());
    if (start.revents != 0) on_start_result();
    if (output.revents != 0) output_.copy();
    if (error.revents != 0) error_.copy();
    const auto signal = signals.revents != 0 ? signals_.next() : std::nullopt;
    // First, so that a job which has ended by itself is not called stopped.
    tree_.reap();
    if (tree_.leader_wait_status()) return;
    if (signal == SIGTERM) stop({JobState::lost, "its shepherd was told to end by SIGTERM"});
    if (signal == orders_signal || (signals_wait_ && start_.started)) obey(file_.orders());
    if (!status_.report.stop) watch_time_limit();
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
    report.started_at = stamp();
    report.process = Step{.number = report.step.number,
                          .node = site_.node_name,
                          .pid = tree_.leader(),
                          .output_path = assignment_.paths.output,
                          .error_path = assignment_.paths.error};
    publish(site_, file_, status_);
  }

  void obey(const Orders& orders) {
    if (orders.limit) time_limit_.change(orders.limit->time_limit, Clock::now());
    // A signal is meant for the user's program, so it waits until there is one.
    signals_wait_ = !start_.started;
    if (!signals_wait_ && orders.signal_count > signals_sent_) {
      const auto fresh = std::min(orders.signal_count - signals_sent_, orders.signals.size());
      for (const auto& order : std::span{orders.signals}.last(fresh)) {
        tree_.send({order.signal}, order.target);
      }
      signals_sent_ = orders.signal_count;
    }
    if (orders.stop) stop(*orders.stop);
    if (orders.forget) kill_at_ = Clock::now();
  }

  void watch_time_limit() {
    const auto now = Clock::now();
    if (const auto warning = time_limit_.take_warning(now)) {
      tree_.send({warning->signal}, warning->target);
    }
    if (const auto limit = time_limit_.reached(now)) {
      stop({JobState::timed_out, "reached its time limit of " + to_text(*limit)});
    }
  }

  void stop(const StopRequest& request) {
    if (status_.report.stop) return;
    status_.report.stop = request;
    status_.report.phase = StepPhase::killing;
    publish(site_, file_, status_);
    tree_.send({SIGCONT, SIGTERM}, SignalTarget::all);
    kill_at_ = std::min(kill_at_, Clock::now() + kill_timeout_);
  }

  void finish() {
    const Search search = [&] { return tree_.remaining(); };
    auto survivors = kill_all(search);
    if (start_result_) on_start_result();
    output_.drain();
    error_.drain();
    if (!script_path_.empty()) ::unlink(script_path_.c_str());

    const auto used = tree_.consumption();
    status_.report.usage = used.usage;
    status_.cgroup_is_reusable = used.cgroup_is_reusable && start_.started && survivors.empty();
    status_.end(verdict({.start = start_,
                         .wait_status = tree_.leader_wait_status(),
                         .stop = status_.report.stop,
                         .ran_out_of_memory = used.ran_out_of_memory,
                         .memory_limit = assignment_.lease ? assignment_.lease->memory_limit : 0,
                         .output_error = std::max(output_.error(), error_.error())}));
    see_off(site_, file_, status_, assignment_.claim.job, std::move(survivors), search);
  }

  const Site& site_;
  const StepFile& file_;
  Assignment assignment_;
  Duration kill_timeout_;
  TimeLimit time_limit_;
  ProcessTree tree_;
  Status status_;

  SignalQueue signals_{SIGCHLD, SIGTERM, orders_signal};
  std::string script_path_;
  KeptStream output_;
  KeptStream error_;
  Fd start_result_;  ///< Open until the child has become the program, or died.
  StartResult start_;
  bool signals_wait_ = false;
  uint64_t signals_sent_ = 0;
  Deadline kill_at_ = never;
};

}  // namespace

void run_shepherd(Site& site, const StepFile& file, Assignment assignment) {
  file.keep();
  assignment.claim.session = ::getpid();
  file.write(assignment.claim);
  leave_launcher(site, file);
  Shepherd{site, file, std::move(assignment)}.run();

  site.cgroups.unlock();
  if (::getppid() != site.launcher) site.cgroups.remove_abandoned();
}

}  // namespace troupe::shepherd
