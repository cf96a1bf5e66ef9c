#include <algorithm>

#include "runtime/cli/inside/actor_text.hpp"
#include "runtime/console/model/actor_rows.hpp"
#include "runtime/console/pages/pages.hpp"

namespace troupe::console {
namespace {

/// But for the last, in the order of ActorOrder.
std::vector<Column> actor_columns() {
  using enum Column::Holds;
  constexpr auto if_room = Column::Need::if_room;
  return {{"ACTOR"},
          {"KIND", words, if_room},
          {"STATE"},
          {"MAILBOX", numbers},
          {"PROCESSED", numbers, if_room},
          {"RATE", numbers},
          {"BUSY", numbers},
          {"RESTARTS", numbers},
          {"STATUS", words, if_room}};
}

Line cells_of_actor(const ActorRow& row) {
  const auto& actor = row.actor;
  const bool is_troubled = actor.faulty || actor.overdue;
  const auto if_any = [](uint64_t count, Style style) { return count > 0 ? style : ink::faint; };
  const std::array styles{ink::faint,
                          is_troubled ? ink::bad : ink::plain,
                          if_any(actor.mailbox, ink::warning),
                          ink::plain,
                          if_any(actor.rate, ink::good),
                          ink::plain,
                          if_any(actor.restarts, ink::warning),
                          is_troubled ? ink::bad : ink::faint};
  Line cells{{row.label, is_troubled ? ink::bad : actor.children > 0 ? ink::strong : ink::plain}};
  for (auto& text : cli::actor_cells(actor)) {
    cells.push_back({std::move(text), styles.at(cells.size() - 1)});
  }
  if (is_troubled) cells[static_cast<size_t>(ActorOrder::state)].text += " !";
  if (row.is == ActorRow::Is::stale) {
    for (auto& cell : cells) cell.style = ink::faint;
  }
  return cells;
}

Row row_of_actor(const ActorRow& row) {
  using enum ActorRow::Is;
  if (row.is == actor || row.is == stale) return {row.actor.path, cells_of_actor(row)};
  const auto style = row.is == silent ? ink::bad : ink::faint;
  Line cells(actor_columns().size());
  cells.front() = {row.label, style};
  if (row.is != more) cells[static_cast<size_t>(ActorOrder::state)] = {row.actor.state, style};
  cells.back() = {row.note, style};
  return {row.is == more ? row.actor.path + '/' : row.actor.path, std::move(cells)};
}

class ActorsPage : public Page {
 public:
  explicit ActorsPage(std::optional<std::string> node) : node_{std::move(node)} {}

  std::string title() const override { return node_ ? "Actors of " + *node_ : "Actors"; }

  Sheet sheet(const Scene& scene) override {
    is_tree_ = scene.filter.empty() && !only_troubled_ && order_ == ActorOrder::path;
    listed_ =
        is_tree_
            ? actor_tree(scene, node_, folds_)
            : actor_ranking(
                  scene, node_,
                  {.containing = scene.filter, .only_troubled = only_troubled_, .order = order_});
    Sheet sheet{.remark = (only_troubled_ ? "faulty or overdue: " : "") + listed_.remark,
                .columns = actor_columns(),
                .if_empty = {only_troubled_ ? "None is faulty or overdue." : "Nothing matches.",
                             ink::faint},
                .has_applied_filter = true,
                .pane_height = scene.size.height >= 20 ? 2U : 0U};
    if (order_ != ActorOrder::path) sheet.sorted_by = static_cast<size_t>(order_);
    sheet.rows.reserve(listed_.rows.size());
    for (const auto& row : listed_.rows) sheet.rows.push_back(row_of_actor(row));
    return sheet;
  }

  Surroundings surroundings(const Scene&, const Focus& focus) override {
    Surroundings around{std::move(listed_.wants)};
    for (auto i = focus.first; i < focus.end; ++i) {
      if (const auto& want = listed_.rows[i].wanted_in_view) around.wants.push_back(*want);
    }
    const auto* row = focus.selected ? &listed_.rows[*focus.selected] : nullptr;
    if (row != nullptr) bind_entering(around.bindings, *row);
    if (is_tree_ && focus.selected) bind_next_node(around.bindings, *focus.selected);
    bind_sorting(around.bindings, order_);
    around.bindings.push_back({U'f', only_troubled_ ? "all" : "faulty",
                               Adjust{[this] { only_troubled_ = !only_troubled_; }, true}});
    if (row == nullptr) return around;
    if (row->is != ActorRow::Is::more) bind_actor(around.bindings, row->actor.path);
    around.panes.push_back({row->actor.path, {{row_of_actor(*row).cells.back()}}});
    return around;
  }

 private:
  void bind_entering(std::vector<Binding>& bindings, const ActorRow& row) {
    const auto& path = row.actor.path;
    if (row.is == ActorRow::Is::more) {
      bindings.push_back(
          {key::enter, "more", Adjust{[this, path] { folds_.in_full.insert(path); }}});
      return;
    }
    bindings.push_back({key::enter, "open", Open{[path] { return actor_page(path); }}});
    if (!is_tree_ || (row.is == ActorRow::Is::actor && row.actor.children == 0)) return;
    const auto fold = [&](bool unfolds) {
      return Adjust{[this, path, unfolds] {
        folds_.is_unfolded[path] = unfolds;
        if (!unfolds) folds_.in_full.erase(path);
      }};
    };
    bindings.push_back({U' ', row.is_unfolded ? "fold" : "unfold", fold(!row.is_unfolded)});
    bindings.push_back({key::right, "", fold(true)});
    bindings.push_back({key::left, "", fold(false)});
  }

  void bind_next_node(std::vector<Binding>& bindings, size_t selected) {
    const auto& rows = listed_.rows;
    const auto next = std::find_if(rows.begin() + selected + 1, rows.end(),
                                   [](const ActorRow& row) { return row.is_root; });
    if (next == rows.end()) return;
    const auto& path = next->actor.path;
    bindings.push_back(
        {U'n', "node",
         Adjust{.change = [this, path] { folds_.is_unfolded[path] = true; }, .selects = path}});
  }

  std::optional<std::string> node_;
  Folds folds_;
  ActorOrder order_ = ActorOrder::path;
  bool only_troubled_ = false;
  bool is_tree_ = true;
  ActorRows listed_;
};

}  // namespace

PagePointer actors_page(std::optional<std::string> node) {
  return std::make_unique<ActorsPage>(std::move(node));
}

}  // namespace troupe::console
