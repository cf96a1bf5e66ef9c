#pragma once

// Node names in short form, like "n[01-03,7],login".

#include <string>
#include <string_view>
#include <vector>

namespace troupe::config {

inline constexpr size_t most_hosts = 100'000;

/// The names in the order written. Commas or blanks separate them. Throws InputError.
std::vector<std::string> expand_host_list(std::string_view list);

/// The inverse. Only neighbours are folded together, so the order is kept.
std::string compress_host_list(const std::vector<std::string>& names);

}  // namespace troupe::config
