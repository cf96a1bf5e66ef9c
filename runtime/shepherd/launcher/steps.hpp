#pragma once

#include <algorithm>
#include <functional>
#include <map>

#include "protocol/records/launcher_wire.hpp"
#include "runtime/shepherd/launcher/deliveries.hpp"
#include "runtime/shepherd/launcher/group_cache.hpp"
#include "runtime/shepherd/launcher/shepherd_pool.hpp"
#include "runtime/shepherd/site.hpp"
#include "runtime/shepherd/step/undertaker.hpp"

namespace troupe::shepherd {

/// The steps in the spool, and the processes that keep them. Their files hold the truth; this
/// holds only what it takes to notice and report a change.
class Steps {
 public:
  using Notify = std::function<void(const launcher::Notice&)>;

  /// Adopts what earlier launchers left.
  Steps(Site& site, GroupCache& groups, Notify notify);

  void launch(std::shared_ptr<const LaunchSpec> launch);
  void tell(const StepId& step, const Control& control);
  void forget(const StepId& step);
  StepReport report(const StepId& step) const;
  std::vector<StepReport> reports() const;
  StuckProcesses stuck() const;
  /// Nothing for a step that is absent.
  std::optional<Addressee> addressee(const StepId& step) const;

  void answer_doorbell();
  void reap_children();

  // Keepers that are no children of this process.
  void add_watches(std::vector<pollfd>& watched) const;
  /// When `check_keepers` is due even without an event.
  Deadline next_deadline() const {
    return std::min({next_check_, next_waking_, shepherds_.next_dismissal()});
  }
  void check_keepers(std::span<const pollfd> watched);

 private:
  enum class Keeper {
    shepherd,    ///< A child.
    undertaker,  ///< A child.
    adopted,     ///< Of an earlier launcher.
    wanted,      ///< The shepherd is dead, and there is no undertaker yet.
    none,        ///< Nothing of the step runs any more.
  };

  struct Entry {
    Keeper keeper = Keeper::none;
    pid_t shepherd = 0;  ///< If this launcher has assigned one.
    StepPhase reported = StepPhase::launching;
    uint64_t task_changes = 0;  ///< The sum of the serials that were reported.
    bool forgotten = false;
    bool cgroup_is_reusable = false;
    std::optional<CgroupLease> lease;
    std::optional<Death> death;
    std::optional<uint32_t> runner_uid;
    /// Waits for this forgotten step to go. A restored store gives out attempts' numbers again.
    std::shared_ptr<const LaunchSpec> successor;
  };

  void adopt(const StepId& step);
  void start_shepherd(std::shared_ptr<const LaunchSpec> launch);
  void refuse_successor(const StepId& step, Outcome outcome);
  void give_up_waiting_for(const StepId& step);
  void start_undertaker(const StepId& step);
  void amend_orders(const StepId& step, const std::function<void(Orders&)>& amend);

  StepFile file_of(const StepId& step) const;
  Status status_of(const StepId& step, const Entry& entry) const;
  void refresh(const StepId& step);
  void on_ring(const StepId& step);
  void on_keeper_gone(const StepId& step, Death death);
  void settle(const StepId& step);
  void drop(const StepId& step);
  void set_stuck(const StepId& step, const std::vector<std::string>& descriptions);
  void check_again_soon();
  void wake_adopted();

  Site& site_;
  GroupCache& groups_;
  Notify notify_;
  ShepherdPool shepherds_{site_};
  std::map<StepId, Entry> entries_;
  std::map<pid_t, StepId> children_;
  std::map<StepId, Fd> adopted_pidfds_;
  std::map<StepId, std::vector<std::string>> stuck_;
  Deadline next_check_ = never;
  Deadline next_waking_ = never;
};

}  // namespace troupe::shepherd
