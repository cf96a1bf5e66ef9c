#pragma once

#include <memory>

#include "troupe/extension.hpp"

namespace troupe::hosting {

/// Loads the file that is at `library` now, whose stamp must have been checked. Throws.
std::unique_ptr<ext::Extension> make_extension(const std::string& library, ext::Host& host);

}  // namespace troupe::hosting
