#pragma once

#include "runtime/console/drawing/line.hpp"

namespace troupe::console {

/// A character, or one of the keys below, which lie beyond Unicode.
using Key = char32_t;

namespace key {
enum : Key {
  up = 0x110000,
  down,
  left,
  right,
  page_up,
  page_down,
  home,
  end,
  enter,
  escape,
  backspace,
  tab,
  back_tab,
  erase_line
};
}  // namespace key

inline bool is_character(Key pressed) { return pressed >= U' ' && pressed < key::up; }

/// Of those that pages bind.
inline std::string name_of_key(Key pressed) {
  switch (pressed) {
    case key::enter: return "enter";
    case key::left: return "←";
    case key::right: return "→";
    case U' ': return "space";
    default: return utf8_of(pressed);
  }
}

}  // namespace troupe::console
