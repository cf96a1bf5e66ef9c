#pragma once

#include "protocol/records/array_spec.hpp"

namespace troupe::config {

/// Like "1-100:2,200%10". Ranges may overlap and come in any order. Throws InputError.
ArraySpec parse_array(std::string_view text);

}  // namespace troupe::config
