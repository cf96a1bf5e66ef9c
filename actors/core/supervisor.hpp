#pragma once

#include <set>
#include <unordered_map>

#include "actors/core/actor.hpp"

namespace troupe {

struct ChildSpec {
  std::string path;
  std::string_view kind;
  /// Called for each restart too.
  std::function<caf::actor(Birth)> start;
};

struct RestartPolicy {
  /// Whether a failure also restarts the children that were started later.
  enum class Strategy { one_for_one, rest_for_one };
  /// What follows when a child fails more than `intensity` times in `period`: the supervisor
  /// fails in turn, or the child is told to give up its work, or it is simply tried again.
  enum class Excess { escalate, condemn, persist };

  Strategy strategy = Strategy::one_for_one;
  Excess excess = Excess::escalate;
  unsigned intensity = 10;
  Duration period = std::chrono::seconds{30};
  Duration first_backoff = std::chrono::milliseconds{5};
  Duration longest_backoff = std::chrono::seconds{1};
  /// Stop the children one by one, last first, rather than all at once.
  bool ordered = false;
};

/// An actor that owns others. It restarts a child that fails and drops one that finishes. However
/// it ends, its children have ended first, so no two incarnations of an actor ever overlap.
class Supervisor : public Actor {
 public:
  Supervisor(Birth birth, RestartPolicy policy) : Actor{std::move(birth)}, policy_{policy} {}

 protected:
  void adopt(ChildSpec spec);
  size_t child_count() const { return children_.size(); }
  bool has_child(const std::string& path) const;

  /// A child has finished, and its path is free again.
  virtual void on_child_finished(const std::string& /*path*/) {}

  void on_deadline(std::string_view name) override;
  void on_down(const caf::down_msg& down) override;
  void wind_down() override;
  StatusFields status() const override;

 private:
  struct Child {
    std::shared_ptr<Vitals> vitals;
    std::function<caf::actor(Birth)> start;
    caf::actor actor;  ///< Null while it is down.
    SteadyTime period_start;
    uint16_t failures = 0;  ///< In the present period.
    bool told_to_stop = false;
    bool condemned = false;
  };
  /// Children are numbered in the order of their adoption.
  using Number = uint64_t;

  void start_child(Number number, Child& child);
  void on_failure(Number number, Child& child);
  void drop(Number number);
  bool stop_from(Number first);
  void advance();

  RestartPolicy policy_;
  std::map<Number, Child> children_;
  std::unordered_map<caf::actor_id, Number> running_;
  std::set<std::pair<SteadyTime, Number>> restarts_;
  Number next_number_ = 0;
  bool told_all_to_stop_ = false;
};

/// A supervisor with a fixed list of children.
ChildSpec supervisor(std::string path, RestartPolicy policy, std::vector<ChildSpec> children);

}  // namespace troupe
