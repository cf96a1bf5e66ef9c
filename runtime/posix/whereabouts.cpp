#include "runtime/posix/whereabouts.hpp"

#include <unistd.h>

#include <array>
#include <climits>
#include <filesystem>

#include "runtime/posix/fd.hpp"

namespace troupe {

std::string own_host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  if (::gethostname(name.data(), name.size()) != 0) throw_errno("cannot read the host's name");
  return name.data();
}

std::string programs_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

}  // namespace troupe
