#pragma once

#include <filesystem>

#include "config/gpu_list.hpp"

namespace troupe {

struct FoundGpus {
  config::GpuList usable;  ///< In the order of the PCI bus.
  std::vector<std::string> warnings;
};

/// The NVIDIA or AMD GPUs that CUDA_VISIBLE_DEVICES can name. /sys and /proc are beneath `root`.
FoundGpus find_gpus(const std::filesystem::path& root = "/");

/// Like "a100" for "NVIDIA A100-SXM4-40GB". Empty if the name has no model number.
std::string gpu_type_of(std::string_view device_name);

}  // namespace troupe
