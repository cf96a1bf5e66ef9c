#pragma once

// The values of the flags for the store. Each throws config::InputError.

#include <optional>

#include "protocol/records/time.hpp"
#include "runtime/posix/fd.hpp"

namespace troupe {

std::string read_store_url(const std::string& text);
std::string read_store_url(const Fd& source);
Duration read_lease_time(const std::string& text);
/// Empty for "forever".
std::optional<Duration> read_history_time(const std::string& text);

}  // namespace troupe
