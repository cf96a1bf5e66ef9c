#include "protocol/records/version.hpp"

namespace troupe {

std::string_view product_version() { return TROUPE_VERSION; }

}  // namespace troupe
