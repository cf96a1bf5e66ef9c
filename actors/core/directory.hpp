#pragma once

#include <caf/actor_cast.hpp>
#include <functional>
#include <map>
#include <unordered_map>

#include "actors/core/vitals.hpp"
#include "protocol/interfaces/vocabulary.hpp"
#include "protocol/records/metrics.hpp"

namespace troupe {

/// Finds actors by path. Supervisors enter and remove their children; it holds no actor alive.
class Directory {
 public:
  /// How a walk goes on after an actor.
  enum class Walk { on, past_its_children, stop };

  std::shared_ptr<Vitals> enter(std::string path, std::string_view kind);
  void remove(const std::string& path);

  /// Null unless a supervisor has a child there, running or restarting.
  std::shared_ptr<Vitals> vitals(std::string_view path) const;

  /// Null unless the actor is running.
  template <class Handle>
  Handle find(const Address<Handle>& address) const {
    const auto found = vitals(address.path);
    return found ? caf::actor_cast<Handle>(found->actor()) : Handle{};
  }

  /// Visits the actors after the path `after`, in path order. `visit` must not use the directory.
  void walk(std::string_view after,
            const std::function<Walk(const std::shared_ptr<Vitals>&)>& visit) const;
  std::vector<KindMeasures> by_kind() const;

 private:
  using Entries = std::map<std::string_view, std::shared_ptr<Vitals>>;

  mutable std::mutex mutex_;
  std::map<std::string_view, std::shared_ptr<KindTotals>> kinds_;
  Entries entries_;
  /// Every message needs a search, which among a million paths would miss the cache at each level.
  std::unordered_map<std::string_view, Entries::iterator> index_;
};

}  // namespace troupe
