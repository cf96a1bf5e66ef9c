#include "runtime/console/model/actor_rows.hpp"

#include <algorithm>

#include "config/host_list.hpp"
#include "protocol/records/searching.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/inside/actor_text.hpp"

namespace troupe::console {
namespace {

using Is = ActorRow::Is;

constexpr uint32_t few_children = 8;
constexpr uint32_t most_actors = 500;
constexpr size_t most_nodes_ranked = 64;

/// The controller, or a node.
struct Daemon {
  std::string node;
  const NodeStatus* status = nullptr;

  std::string root() const { return node == no_node ? "/controller" : "/agents/" + node; }
  bool should_answer() const {
    return status == nullptr || status->liveness == Liveness::responding;
  }
};

std::vector<Daemon> daemons_in(const Scene& scene, const std::optional<std::string>& only) {
  // The daemon at hand answers whatever the controller says of it, or if it says nothing.
  const auto* at_hand = scene.readings.get<api::DaemonInfo>(topic::daemon);
  const auto own_node = at_hand != nullptr ? at_hand->node : std::nullopt;
  std::vector<Daemon> daemons;
  if (own_node) daemons.push_back({*own_node});
  for (const auto& status : scene.nodes()) {
    if (status.record.facts.name != own_node)
      daemons.push_back({status.record.facts.name, &status});
  }
  std::ranges::sort(daemons, config::in_host_order, &Daemon::node);
  daemons.insert(daemons.begin(), {no_node});
  if (only) std::erase_if(daemons, [&](const Daemon& daemon) { return daemon.node != *only; });
  return daemons;
}

/// The row that stands for a daemon that gives no answer, if it is such a one.
std::optional<ActorRow> unanswering(const Daemon& daemon, const std::string& problem) {
  if (daemon.should_answer() && problem.empty()) return std::nullopt;
  ActorRow row{Is::silent, daemon.root(), {.path = daemon.root(), .state = "no answer"}, problem};
  if (daemon.should_answer()) return row;
  row.note = daemon.status->detail;
  if (daemon.status->liveness == Liveness::absent) {
    const auto power = daemon.status->record.power;
    row.is = Is::absent;
    row.actor.state = power == Power::on ? name_of(Liveness::absent) : name_of(power);
  }
  return row;
}

std::string last_name_in(const std::string& path) { return path.substr(path.rfind('/') + 1); }

/// What matters most comes first, so that it shows on a small screen.
bool comes_before(const ActorSummary* a, const ActorSummary* b) {
  constexpr auto leading = std::to_array<std::string_view>(
      {"/controller/store", "/controller/scheduler", "/controller/nodes", "/controller/jobs"});
  const auto* rank_a = std::ranges::find(leading, a->path);
  const auto* rank_b = std::ranges::find(leading, b->path);
  return rank_a != rank_b ? rank_a < rank_b : config::in_host_order(a->path, b->path);
}

class TreeBuilder {
 public:
  TreeBuilder(const Readings& readings, const Folds& folds) : readings_{readings}, folds_{folds} {}

  void add_daemon(const Daemon& daemon, bool unfolds_by_default) {
    const auto root = daemon.root();
    const Want want{"root " + root, api::ListActors{.node = daemon.node, .parent = "/"}};
    ActorRow row{Is::unread, "", {.path = root}};
    if (const auto* page = readings_.get<api::ActorPage>(want.topic)) {
      const auto found = std::ranges::find(page->actors, root, &ActorSummary::path);
      if (found != page->actors.end()) row = {Is::actor, "", *found};
    }
    if (auto instead = unanswering(daemon, readings_.problem(want.topic)))
      row = std::move(*instead);
    const bool is_stale = row.is == Is::silent || row.is == Is::absent;
    const bool unfolds = row.is != Is::absent && is_unfolded(root, unfolds_by_default);
    row.label = (row.is == Is::absent ? "  " : unfolds ? "▾ " : "▸ ") + root;
    row.is_unfolded = unfolds;
    row.is_root = true;
    if (daemon.should_answer()) row.wanted_in_view = want;
    if (daemon.should_answer() && unfolds) tree.wants.push_back(want);
    const auto actor = row.actor;
    tree.rows.push_back(std::move(row));
    if (unfolds) add_children(actor, "  ", most_actors, is_stale);
  }

  ActorRows tree;

 private:
  bool is_unfolded(const std::string& path, bool by_default) const {
    const auto chosen = folds_.is_unfolded.find(path);
    return chosen == folds_.is_unfolded.end() ? by_default : chosen->second;
  }

  void add_children(const ActorSummary& parent, const std::string& stem, uint32_t limit,
                    bool is_stale) {
    const auto topic = "children " + parent.path;
    tree.wants.push_back(
        {topic, api::ListActors{.parent = parent.path, .limit = limit}, std::to_string(limit)});
    const auto* page = readings_.get<api::ActorPage>(topic);
    if (page == nullptr) return;
    std::vector<const ActorSummary*> children;
    children.reserve(page->actors.size());
    for (const auto& child : page->actors) children.push_back(&child);
    std::ranges::sort(children, comes_before);
    const bool has_more = page->next && parent.children > children.size();
    for (const auto* child : children) {
      add_child(*child, stem, child == children.back() && !has_more, is_stale);
    }
    if (!has_more) return;
    tree.rows.push_back({Is::more,
                         stem + "└─ " + std::to_string(parent.children - children.size()) + " more",
                         parent, limit < most_actors ? "enter lists more" : "/ and s reach all"});
  }

  void add_child(const ActorSummary& actor, const std::string& stem, bool is_last, bool is_stale) {
    const bool unfolds = actor.children > 0 && is_unfolded(actor.path, true);
    const auto* sign = actor.children == 0 ? "─ " : unfolds ? "▾ " : "▸ ";
    tree.rows.push_back({is_stale ? Is::stale : Is::actor,
                         stem + (is_last ? "└" : "├") + sign + last_name_in(actor.path), actor, "",
                         unfolds});
    if (!unfolds) return;
    add_children(actor, stem + (is_last ? "   " : "│  "),
                 folds_.in_full.contains(actor.path) ? most_actors : few_children, is_stale);
  }

  const Readings& readings_;
  const Folds& folds_;
};

}  // namespace

ActorRows actor_tree(const Scene& scene, const std::optional<std::string>& node,
                     const Folds& folds) {
  TreeBuilder builder{scene.readings, folds};
  for (const auto& daemon : daemons_in(scene, node)) {
    builder.add_daemon(daemon, daemon.node == node.value_or(no_node));
  }
  return std::move(builder.tree);
}

ActorRows actor_ranking(const Scene& scene, const std::optional<std::string>& node,
                        api::ListActors query) {
  auto daemons = daemons_in(scene, node);
  // If not all can be asked, the controller and those that the filter names are.
  std::stable_partition(daemons.begin(), daemons.end(), [&](const Daemon& daemon) {
    return daemon.node == no_node || mentions(daemon.root(), query.containing);
  });
  const auto variant = join(
      {std::string{name_of(query.order)}, query.only_troubled ? "!" : "", query.containing}, " ");
  query.limit = most_actors;
  ActorRows ranking;
  std::vector<ActorSummary> actors;
  uint64_t unasked = 0;
  bool has_more = false;
  for (const auto& daemon : daemons) {
    const auto topic = "ranking " + daemon.root();
    if (daemon.should_answer() && ranking.wants.size() > most_nodes_ranked) {
      ++unasked;
      continue;
    }
    query.node = daemon.node;
    if (daemon.should_answer()) ranking.wants.push_back({topic, query, variant});
    if (auto row = unanswering(daemon, scene.readings.problem(topic))) {
      if (row->is == Is::silent) ranking.rows.push_back(std::move(*row));
    } else if (const auto* page = scene.readings.get<api::ActorPage>(topic)) {
      has_more = has_more || page->actors.size() == most_actors;
      // The answer may still be that to an earlier question.
      std::ranges::copy_if(page->actors, std::back_inserter(actors), [&](const auto& actor) {
        return (!query.only_troubled || actor.faulty || actor.overdue) &&
               mentions(join({actor.path, actor.kind, actor.state}, "\n"), query.containing);
      });
    }
  }
  cli::sort_actors(actors, query.order);
  actors.resize(std::min<size_t>(actors.size(), most_actors));
  for (const auto& actor : actors) ranking.rows.push_back({Is::actor, actor.path, actor});
  ranking.remark = (has_more || actors.size() == most_actors ? "the first " : "") +
                   counted(actors.size(), "actor");
  if (unasked > 0) ranking.remark += ", without " + counted(unasked, "node");
  return ranking;
}

}  // namespace troupe::console
