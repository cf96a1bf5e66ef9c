#pragma once

#include <string>
#include <string_view>

namespace troupe::postgres {

/// A statement as database.hpp describes them, with numbered parameters and without index hints.
std::string in_dialect(std::string_view sql);

}  // namespace troupe::postgres
