#pragma once

// Where this process runs.

#include <string>

namespace troupe {

/// As the kernel has it, with any domain.
std::string own_host_name();

/// The folder that holds this program and its siblings.
std::string programs_folder();

}  // namespace troupe
