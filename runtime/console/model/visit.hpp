#pragma once

#include "runtime/console/model/page.hpp"

namespace troupe::console {

/// An open page, and where the user is on it.
class Visit {
 public:
  explicit Visit(PagePointer page) : page_{std::move(page)} {}

  Page& page() const { return *page_; }
  const Sheet& sheet() const { return sheet_; }
  const Window& window() const { return window_; }
  const std::string& filter() const { return filter_; }

  void set_filter(std::string filter);
  void start_at_top();
  void select(std::string id) { selected_id_ = std::move(id); }
  /// False if it is no key that moves. It goes by the sheet of the last `refresh`.
  bool move(Key pressed);
  /// Has the page make its sheet anew, and finds the selection on it.
  Surroundings refresh(const Scene& scene);

 private:
  void apply_filter();
  void wrap_text(size_t width);
  void keep_in_view();
  size_t lowest_top() const;

  PagePointer page_;
  std::string filter_;
  Sheet sheet_;
  Window window_;
  /// Unset until the user moves, so that the first row stays selected whichever it is.
  std::optional<std::string> selected_id_;
  bool follows_end_ = true;
};

}  // namespace troupe::console
