#pragma once

#include "runtime/console/drawing/sheet.hpp"

namespace troupe::console {

/// Draws the headings on line `y`, and the window's rows beneath them.
void draw_table(Grid& grid, size_t y, const Sheet& sheet, const Window& window);

}  // namespace troupe::console
