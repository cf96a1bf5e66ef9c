#pragma once

#include <optional>

#include "runtime/console/drawing/grid.hpp"
#include "runtime/console/model/keys.hpp"

namespace troupe::console {

/// The whole screen, through curses, for as long as it exists.
class Terminal {
 public:
  /// Throws if stdin and stdout are no terminal that can do it.
  Terminal();
  ~Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  Size size() const;
  /// It does not wait.
  std::optional<Key> next_key();
  void show(const Grid& grid) const;

 private:
  bool knows_unicode_ = false;
  bool has_colour_ = false;
};

}  // namespace troupe::console
