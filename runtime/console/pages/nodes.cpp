// The map of nodes, and one node.

#include <algorithm>
#include <cmath>

#include "config/host_list.hpp"
#include "protocol/records/searching.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/views/node_view.hpp"
#include "runtime/console/drawing/charts.hpp"
#include "runtime/console/pages/facts.hpp"
#include "runtime/console/pages/pages.hpp"

namespace troupe::console {
namespace {

TROUPE_ENUM(NodeOrder, name, load, state)

/// What keeps a node from ordinary work.
struct Condition {
  const char* sign;
  const char* word;
  Style style;
  bool (*holds)(const NodeStatus&);
};

/// The first that holds is shown.
constexpr auto conditions = std::to_array<Condition>({
    {"Q", "quarantined", ink::bad,
     [](const NodeStatus& node) { return node.record.health == Health::quarantined; }},
    {"^", "booting", ink::special,
     [](const NodeStatus& node) { return node.record.power == Power::booting; }},
    {"v", "going off", ink::special,
     [](const NodeStatus& node) { return node.record.power == Power::shutting_down; }},
    {"o", "off", ink::faint,
     [](const NodeStatus& node) { return node.record.power == Power::off; }},
    {"!", "no answer", ink::bad,
     [](const NodeStatus& node) { return node.liveness == Liveness::unresponsive; }},
    {"?", "absent", ink::faint,
     [](const NodeStatus& node) { return node.liveness == Liveness::absent; }},
    {"d", "draining", ink::warning,
     [](const NodeStatus& node) { return node.record.intent == Intent::draining; }},
    {"D", "drained", ink::warning,
     [](const NodeStatus& node) { return node.record.intent == Intent::drained; }},
});

/// The end of the table if it is at ordinary work.
const Condition* condition_of(const NodeStatus& node) {
  return std::ranges::find_if(conditions, [&](const auto& each) { return each.holds(node); });
}

/// The greatest share that is booked of its CPUs, memory and GPUs.
double load_of(const NodeStatus& node) {
  const auto share = [](int64_t part, int64_t whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
  };
  const auto& all = node.record.facts.capacity;
  return std::max({share(node.booked.millicpus, all.millicpus),
                   share(node.booked.memory_bytes, all.memory_bytes),
                   share(node.booked.count_of(gpu), all.count_of(gpu))});
}

constexpr size_t gauge_width = 8;
constexpr size_t tile_besides_name = gauge_width + 11;

/// Only a sign, if there is no room for its name.
Line tile_of(const NodeStatus& node, size_t name_width) {
  const auto* condition = condition_of(node);
  const bool is_ordinary = condition == conditions.end();
  const auto load = load_of(node);
  const auto style = !is_ordinary ? condition->style : load > 0 ? ink::good : ink::accent;
  Line tile{{is_ordinary ? std::string{level_sign(std::max(load, 0.01))} : condition->sign, style}};
  if (name_width == 0) return tile;
  tile.push_back({' ' + fitted(node.record.facts.name, name_width) + ' ', ink::strong});
  if (!is_ordinary) {
    tile.push_back({condition->word, style});
    return tile;
  }
  std::ranges::move(gauge(load, gauge_width, style), std::back_inserter(tile));
  tile.push_back({' ' + std::to_string(std::lround(load * 100)) + '%', ink::plain});
  return tile;
}

/// Only the signs that are on the map.
Line legend_of(const std::vector<const NodeStatus*>& nodes) {
  std::array<size_t, conditions.size() + 1> counts{};
  for (const auto* node : nodes) ++counts.at(condition_of(*node) - conditions.begin());
  Line legend{{"▁", ink::accent},
              {"▄█", ink::good},
              {" up, by load: " + std::to_string(counts.back()), ink::faint}};
  for (size_t i = 0; i < conditions.size(); ++i) {
    if (counts[i] == 0) continue;
    legend.push_back({std::string{"   "} + conditions[i].sign + ' ', conditions[i].style});
    legend.push_back({join({conditions[i].word, std::to_string(counts[i])}, ": "), ink::faint});
  }
  return legend;
}

bool node_matches(const NodeStatus& node, const std::string& filter) {
  if (filter.empty()) return true;
  const auto* condition = condition_of(node);
  const auto& facts = node.record.facts;
  return mentions(join({facts.name, condition == conditions.end() ? "up" : condition->word,
                        join(node.partitions, ","), join(facts.features, ",")},
                       "\n"),
                  filter);
}

void bind_node(std::vector<Binding>& bindings, const NodeStatus& node) {
  const auto& name = node.record.facts.name;
  bindings.push_back({U'a', "actors", Open{[name] { return actors_page(name); }}});
  bindings.push_back(
      {U'J', "jobs", Open{[name] { return jobs_page({.node = name}, "Jobs on " + name); }}});
  if (node.record.intent == Intent::open) {
    bindings.push_back(
        {U'd', "drain", Deed{"drain node " + name, api::ActOnNode{name, node_command::Drain{}}}});
  }
  if (node.record.intent != Intent::open || node.record.health != Health::ok) {
    bindings.push_back({U'r', "resume",
                        Deed{"resume node " + name, api::ActOnNode{name, node_command::Resume{}}}});
  }
}

class NodePage : public Page {
 public:
  explicit NodePage(std::string name) : name_{std::move(name)} {}

  std::string title() const override { return name_; }

  Sheet sheet(const Scene& scene) override {
    const auto* node = find_in(scene);
    return node != nullptr ? text_sheet(facts_in(cli::node_page(*node, scene.now)))
                           : text_sheet({}, "This node is no longer known.");
  }

  Surroundings surroundings(const Scene& scene, const Focus&) override {
    Surroundings around;
    if (const auto* node = find_in(scene)) bind_node(around.bindings, *node);
    return around;
  }

 private:
  const NodeStatus* find_in(const Scene& scene) const {
    const auto found = std::ranges::find_if(
        scene.nodes(), [this](const auto& node) { return node.record.facts.name == name_; });
    return found == scene.nodes().end() ? nullptr : &*found;
  }

  std::string name_;
};

class NodesPage : public Page {
 public:
  std::string title() const override { return "Nodes"; }

  Sheet sheet(const Scene& scene) override {
    choose_nodes(scene);
    const bool is_known = scene.readings.get<api::NodeList>(topic::nodes) != nullptr;
    Sheet sheet{.form = Sheet::Form::tiles,
                .remark = counted(nodes_.size(), "node") + " by " + std::string{name_of(order_)},
                .legend = legend_of(nodes_),
                .if_empty = instead_of_rows("", is_known, "No nodes."),
                .has_applied_filter = true,
                .pane_height = body_height(scene.size) / 2};
    size_t name_width = 1;
    for (const auto* node : nodes_) {
      name_width = std::clamp<size_t>(columns_of(node->record.facts.name), name_width, 24);
    }
    sheet.tile_width = name_width + tile_besides_name;
    Window window;
    fit(window, sheet, scene.size);
    if (nodes_.size() > window.lines * window.rows_per_line) {
      name_width = 0;
      sheet.tile_width = 2;
    }
    sheet.rows.reserve(nodes_.size());
    for (const auto* node : nodes_) {
      sheet.rows.push_back({node->record.facts.name, tile_of(*node, name_width)});
    }
    return sheet;
  }

  Surroundings surroundings(const Scene& scene, const Focus& focus) override {
    Surroundings around;
    if (focus.selected) {
      const auto& node = *nodes_[*focus.selected];
      const auto& name = node.record.facts.name;
      around.bindings.push_back(
          {key::enter, "open", Open{[name] { return std::make_unique<NodePage>(name); }}});
      bind_node(around.bindings, node);
      auto facts = facts_in(cli::node_page(node, scene.now));
      facts.erase(facts.begin());  // Its name.
      around.panes.push_back({name, std::move(facts)});
    }
    bind_sorting(around.bindings, order_);
    return around;
  }

 private:
  void choose_nodes(const Scene& scene) {
    nodes_.clear();
    for (const auto& node : scene.nodes()) {
      if (node_matches(node, scene.filter)) nodes_.push_back(&node);
    }
    std::ranges::sort(
        nodes_, config::in_host_order,
        [](const auto* node) -> const auto& { return node->record.facts.name; });
    if (order_ == NodeOrder::name) return;
    std::ranges::stable_sort(nodes_, {}, [this](const NodeStatus* node) {
      return order_ == NodeOrder::load
                 ? -load_of(*node)
                 : static_cast<double>(condition_of(*node) - conditions.begin());
    });
  }

  NodeOrder order_ = NodeOrder::name;
  std::vector<const NodeStatus*> nodes_;  ///< From `sheet` to `surroundings`.
};

}  // namespace

PagePointer nodes_page() { return std::make_unique<NodesPage>(); }

}  // namespace troupe::console
