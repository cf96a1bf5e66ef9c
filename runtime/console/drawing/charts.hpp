#pragma once

#include <span>

#include "runtime/console/drawing/grid.hpp"

namespace troupe::console {

/// A block whose height is that share of a line. Only nothing at all is blank.
std::string_view level_sign(double share);
/// A bar that is filled to that share.
Line gauge(double share, size_t width, Style style);
/// The latest values that fit, the newest at the right, scaled to the greatest of them.
std::vector<Line> sparkline(std::span<const double> values, Size size, Style style);

}  // namespace troupe::console
