#pragma once

// The characters that web pages and word processors put in place of plain ones. Each function
// removes one from the front of `text`, if it is there.

#include <string>
#include <string_view>

namespace troupe::config {

bool skip_pasted_dash(std::string_view& text);
/// A no-break or typographic space.
bool skip_pasted_space(std::string_view& text);
/// A character without width, such as a byte order mark.
bool skip_invisible(std::string_view& text);
/// Returns the straight quote that the curly one stands for, or 0.
char take_curly_quote(std::string_view& text);

/// `text` without its leading blanks, pasted and invisible ones too.
std::string_view without_indent(std::string_view text);
std::string with_plain_dashes(std::string_view text);

}  // namespace troupe::config
