#pragma once

#include <map>
#include <string>

namespace troupe {

/// What constraints can ask of this machine: arch, os, kernel, hostname, cpu_model and address.
/// Those that it does not have are left out.
std::map<std::string, std::string, std::less<>> machine_attributes();

}  // namespace troupe
