#pragma once

// Slurm's lists of counted resources. Each parser throws InputError. GPUs of a type count both as
// "gpu" and as "gpu:TYPE", and so for any other resource.

#include "config/job/shape.hpp"

namespace troupe::config::slurm {

/// Like "gpu:a100:2,scratch:10G", or "none".
Counts parse_gres(std::string_view text);
/// Like "2" or "a100:2,v100:1".
Counts parse_gpus(std::string_view text);
/// Like "matlab:2,ansys@server".
Counts parse_licenses(std::string_view text);

/// The inverse of `parse_gpus`; other resources are left out.
std::string gpus_text(const Counts& counts);

}  // namespace troupe::config::slurm
