#pragma once

// A node's GPUs in short form, like "4" or "a100:2,v100:2".

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::config {

inline constexpr int64_t most_node_gpus = 4096;

struct GpuList {
  int64_t count = 0;
  /// By index, and empty where it is not known. If none is known, there are no entries.
  std::vector<std::string> types;

  void add(const std::string& type, int64_t more);
};

/// In lower case, and fit to stand in a list or in a job's request.
bool is_gpu_type(std::string_view text);

/// Indices follow the order written. Throws InputError.
GpuList parse_gpu_list(std::string_view text);

/// The inverse, for the types of a list.
std::string gpu_list_text(const std::vector<std::string>& types);

}  // namespace troupe::config
