#pragma once

// The cluster's actors as rows: a tree, or a ranking. Either asks the daemons only for what it
// shows.

#include <set>

#include "runtime/console/model/page.hpp"

namespace troupe::console {

struct ActorRow {
  enum class Is {
    actor,
    stale,   ///< As it was when its daemon last answered.
    absent,  ///< The root of a node that is off or gone.
    silent,  ///< The root of a daemon that should answer, and does not.
    unread,  ///< The root of a daemon that has yet to be asked.
    more     ///< Stands for the children that are not listed; `actor` is their parent.
  };

  Is is = Is::actor;
  std::string label;
  ActorSummary actor;
  std::string note;  ///< In place of the actor's own.
  bool is_unfolded = false;
  bool is_root = false;
  std::optional<Want> wanted_in_view;
};

struct ActorRows {
  std::vector<ActorRow> rows;
  std::vector<Want> wants;
  std::string remark;
};

struct Folds {
  std::map<std::string, bool> is_unfolded;  ///< By path, where the user has chosen.
  std::set<std::string> in_full;
};

/// With `node`, both show only that node's actors.
ActorRows actor_tree(const Scene& scene, const std::optional<std::string>& node,
                     const Folds& folds);
ActorRows actor_ranking(const Scene& scene, const std::optional<std::string>& node,
                        api::ListActors query);

}  // namespace troupe::console
