#include "runtime/shepherd/group/foreman.hpp"

#include <sys/stat.h>

#include <csignal>

#include "runtime/shepherd/group/lifecycle.hpp"
#include "runtime/shepherd/group/minder.hpp"
#include "runtime/shepherd/step/foreman_line.hpp"
#include "runtime/shepherd/system/events.hpp"

namespace troupe::shepherd {
namespace {

/// The step counts as running once the first tasks do, but does not wait for one that hangs.
constexpr std::chrono::seconds patience_for_first_tasks{2};

class Foreman {
 public:
  explicit Foreman(const ForemanSeat& seat)
      : seat_{seat},
        tasks_{seat.assignment.launch->payload->tasks},
        posts_(tasks_.size()),
        lifecycle_{tasks_, Clock::now(), wall_clock()} {}

  void run() {
    Outcome outcome;
    try {
      for (act(); !lifecycle_.is_over(); act()) listen();
      outcome = lifecycle_.outcome();
    } catch (const std::exception& error) {
      outcome = {.state = JobState::failed, .detail = error.what()};
    }
    tell_shepherd(seat_.line, {.outcome = std::move(outcome)});
    announce_start();
  }

 private:
  struct Post {
    std::optional<ReadyTask> ready;
    std::optional<Minder> minder;
  };

  void act() {
    if (signals_.next()) lifecycle_.stop();
    while (const auto order = lifecycle_.next_order()) {
      const auto task = order->task;
      if (order->deed == Lifecycle::Deed::start) {
        start(task);
      } else {
        const bool is_kill = order->deed == Lifecycle::Deed::kill;
        posts_[task].minder->send(is_kill ? SIGKILL : tasks_[task].plan->kill_signal);
      }
    }
    if (auto changes = lifecycle_.take_changes(); !changes.empty()) {
      tell_shepherd(seat_.line, {.tasks = std::move(changes)});
    }
    if (!lifecycle_.is_starting() || Clock::now() >= announce_at_) announce_start();
  }

  void announce_start() {
    if (std::exchange(announce_at_, never) != never) seat_.announce_start();
  }

  void start(size_t task) {
    auto& post = posts_[task];
    try {
      if (!post.ready) {
        post.ready = set_up_task(seat_, tasks_[task]);
        lifecycle_.on_set_up(task);
      }
      post.minder.emplace(seat_, tasks_[task], *post.ready);
    } catch (const std::runtime_error& error) {
      post.ready ? lifecycle_.on_start_failed(task, error.what())
                 : lifecycle_.on_set_up_failed(task, error.what());
    }
  }

  void listen() {
    Events events;
    events.watch(signals_.fd(), POLLIN);
    events.wake_at(std::min(lifecycle_.next_deadline(), announce_at_));
    for (const auto& post : posts_) {
      if (post.minder) events.watch(post.minder->fd(), POLLIN);
    }
    events.wait();
    lifecycle_.set_time(Clock::now(), wall_clock());
    for (size_t task = 0; task < posts_.size(); ++task) {
      const auto& minder = posts_[task].minder;
      if (minder && events.is_ready(minder->fd())) hear_from(task);
    }
  }

  void hear_from(size_t task) {
    auto& minder = posts_[task].minder;
    const bool had_started = minder->has_started();
    const auto end = minder->listen();
    if (!had_started && minder->has_started()) lifecycle_.on_started(task);
    if (!end) return;
    minder.reset();
    end->start_failure ? lifecycle_.on_start_failed(task, *end->start_failure)
                       : lifecycle_.on_ended(task, end->wait_status, end->remark);
  }

  const ForemanSeat& seat_;
  const std::vector<Task>& tasks_;
  std::vector<Post> posts_;
  Lifecycle lifecycle_;
  SignalQueue signals_{SIGTERM};
  Deadline announce_at_ = Clock::now() + patience_for_first_tasks;
};

}  // namespace

void run_foreman(const ForemanSeat& seat) {
  ::umask(022);
  lay_out_folders(seat);
  Foreman{seat}.run();
}

}  // namespace troupe::shepherd
