#pragma once

#include <string_view>

#include "config/diagnostic.hpp"
#include "protocol/records/cluster_config.hpp"

namespace troupe::config {

inline constexpr size_t most_cluster_file_bytes = size_t{16} << 20;

/// Reads the TOML `text` of the file `path`. Throws InputError.
ClusterConfig read_cluster_file(const std::string& path, std::string_view text);

/// The paths of the programs that the same file names, each with its place there.
std::vector<std::pair<Place, std::string>> programs_in_cluster_file(const std::string& path,
                                                                    std::string_view text);

/// Where a key such as {"power", "cloud", "idle"} is set, in a file that can be read.
Place place_in_cluster_file(const std::string& path, std::string_view text,
                            const std::vector<std::string>& key);

}  // namespace troupe::config
