#pragma once

#include <string>

#include "protocol/records/launch.hpp"

namespace troupe::shepherd {

/// Absolute, with Slurm's patterns filled in.
struct StreamPaths {
  std::string input;
  std::string output;  ///< Empty if the node keeps the stream.
  std::string error;   ///< The same; equal to `output` if both share a file.
  TROUPE_RECORD(StreamPaths, input, output, error)
};

StreamPaths stream_paths(const LaunchSpec& launch, const std::string& node, uint32_t rank = 0);

}  // namespace troupe::shepherd
