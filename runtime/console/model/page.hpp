#pragma once

#include <functional>
#include <memory>

#include "runtime/console/drawing/sheet.hpp"
#include "runtime/console/model/history.hpp"
#include "runtime/console/model/keys.hpp"
#include "runtime/console/model/readings.hpp"

namespace troupe::console {

class Page;
using PagePointer = std::unique_ptr<Page>;

/// What a page goes by.
struct Scene {
  const Readings& readings;
  const History& history;
  Instant now;
  Size size;
  std::string filter;

  /// None until they are known.
  const std::vector<NodeStatus>& nodes() const {
    static const std::vector<NodeStatus> none;
    const auto* list = readings.get<api::NodeList>(topic::nodes);
    return list != nullptr ? list->nodes : none;
  }
};

/// The rows of a page's sheet that the user looks at, by index.
struct Focus {
  std::optional<size_t> selected;
  size_t first = 0;
  size_t end = 0;
};

// What a key can do.
struct Adjust {
  std::function<void()> change;
  bool starts_at_top = false;
  std::optional<std::string> selects;  ///< A row, by its id.
};
struct Open {
  std::function<PagePointer()> page;
};
/// It changes the cluster, so it is asked about first, and never repeated.
struct Deed {
  std::string what;  ///< Like "cancel job 12".
  api::Request request;
};

struct Binding {
  Key key = 0;
  std::string label;
  std::variant<Adjust, Open, Deed> effect;
};

/// Whatever goes with a sheet and its focus.
struct Surroundings {
  std::vector<Want> wants;
  std::vector<Binding> bindings;
  std::vector<Pane> panes;
};

/// One view of the cluster. Moving, filtering, asking first and going back are the console's.
class Page {
 public:
  virtual ~Page() = default;

  virtual std::string title() const = 0;
  virtual Sheet sheet(const Scene& scene) = 0;
  /// Called after each `sheet`. Only a sheet that has applied the filter can rely on the indices.
  virtual Surroundings surroundings(const Scene& scene, const Focus& focus) = 0;
  /// A topic has a new answer. For pages that add answers up.
  virtual void take(const std::string& /*topic*/, const Readings& /*readings*/) {}
};

/// A sheet of text, under a line about the problem if there is one.
Sheet text_sheet(std::vector<Line> lines, const std::string& problem = "");
/// What stands in place of rows: the problem, that the answer is awaited, or else `none`.
Span instead_of_rows(const std::string& problem, bool is_known, std::string none);

}  // namespace troupe::console
