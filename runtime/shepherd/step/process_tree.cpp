#include "runtime/shepherd/step/process_tree.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace troupe::shepherd {
namespace {

/// A cgroup is lent again only while its peak is below this, so such a peak may be another step's.
constexpr uint64_t negligible_bytes = uint64_t{16} << 20;
/// What a step leaves charged, such as files in tmpfs, must not eat into the next one's limit.
constexpr uint64_t negligible_share_of_limit = 16;
/// Searches that trust the cgroup. Later ones read /proc, for a process that has left it.
constexpr unsigned quick_searches = 3;
constexpr uint64_t rusage_block_bytes = 512;

Duration as_duration(timeval time) {
  return std::chrono::seconds{time.tv_sec} + Duration{time.tv_usec};
}

std::vector<Process> descendants() {
  const pid_t self = ::getpid();
  return families(all_processes(), [&](const Process& process) { return process.parent == self; });
}

}  // namespace

void ProcessTree::start(const std::function<void()>& body) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  leader_ = fork_to("a process", [&] {
    ::setpgid(0, 0);
    body();
  });
  // Here as well, so that the group exists before either process goes on.
  ::setpgid(leader_, leader_);
  leader_wait_status_.reset();
  searches_ = 0;
}

bool ProcessTree::reap() {
  for (;;) {
    siginfo_t ended{};
    if (::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0) return false;
    if (ended.si_pid == 0) return true;
    const bool is_leader = ended.si_pid == leader_ && !leader_wait_status_;
    // The zombie still holds the group's number, so this can reach no stranger.
    if (is_leader && !spares_followers_) ::kill(-leader_, SIGKILL);
    int wait_status = 0;
    rusage used{};
    ::wait4(ended.si_pid, &wait_status, __WALL, &used);
    reaped_.cpu += as_duration(used.ru_utime) + as_duration(used.ru_stime);
    reaped_.peak_memory_bytes =
        std::max(reaped_.peak_memory_bytes, static_cast<uint64_t>(used.ru_maxrss) * 1024);
    file_traffic_bytes_ += (used.ru_inblock + used.ru_oublock) * rusage_block_bytes;
    if (is_leader) leader_wait_status_ = wait_status;
  }
}

void ProcessTree::send(std::initializer_list<int> signals, SignalTarget target) const {
  if (leader_ == 0) return;
  // Once the leader is reaped, its number may be a stranger's.
  const bool has_leader = !leader_wait_status_;
  // One call for the leader's group also catches those that are being forked just now.
  const bool by_group = target == SignalTarget::all;
  std::vector<Process> singly;
  if (target != SignalTarget::leader) singly = descendants();
  std::erase_if(singly, [&](const Process& process) {
    return has_leader && (by_group ? process.group : process.pid) == leader_;
  });
  for (const int signal : signals) {
    if (has_leader && target != SignalTarget::children)
      ::kill(by_group ? -leader_ : leader_, signal);
    for (const auto& process : singly) send_signal(process, signal);
  }
}

std::vector<Process> ProcessTree::remaining() {
  if (!reap()) return {};
  if (lease_ && searches_++ < quick_searches) {
    auto members = lease_->cgroup.members();
    lease_->cgroup.kill();
    if (!members.empty()) return members;
  }
  return descendants();
}

void ProcessTree::sample_memory() {
  if (lease_ && Clock::now() >= memory_.next_sample()) memory_.sample(lease_->cgroup);
}

Consumption ProcessTree::consumption() const {
  Consumption total{.usage = reaped_};
  if (!lease_) return total;

  const auto& cgroup = lease_->cgroup;
  const auto limit = lease_->memory_limit;
  auto peak = cgroup.peak_bytes();
  total.ran_out_of_memory = cgroup.oom_kills() > 0;
  total.cgroup_is_reusable = !total.ran_out_of_memory && peak < negligible_bytes &&
                             (limit == 0 || peak < limit / negligible_share_of_limit);
  if (!total.ran_out_of_memory) {
    if (std::max(peak, memory_.most_sampled()) < negligible_bytes) return total;
    peak = memory_.peak(cgroup, peak, file_traffic_bytes_);
  }
  total.usage.peak_memory_bytes = std::max(reaped_.peak_memory_bytes, peak);
  return total;
}

}  // namespace troupe::shepherd
