#include "runtime/daemon/process/config_file.hpp"

#include <unistd.h>

#include <cstring>

#include "config/cluster_file.hpp"
#include "protocol/records/text.hpp"
#include "runtime/extensions/library/stamp.hpp"
#include "runtime/posix/fd.hpp"
#include "runtime/posix/trusted_path.hpp"

namespace troupe {

ClusterConfig load_config_file(const std::string& path,
                               const std::function<void(const std::string&)>& warn) {
  const auto text = read_file(path, config::most_cluster_file_bytes + 1);
  auto cluster = config::read_cluster_file(path, text);
  config::Warnings warnings;
  for (const auto& [place, program] : config::programs_in_cluster_file(path, text)) {
    if (const auto exposure = ::geteuid() == 0 ? exposure_of(program) : std::nullopt) {
      place.refuse(printable("another user could replace " + program + ": " + *exposure) +
                   "; keep it where only root can change it");
    }
    if (::access(program.c_str(), X_OK) != 0) {
      const std::string cause = std::strerror(errno);
      warnings.add(place, "cannot run " + printable(program) + " on this machine: " + cause);
    }
  }
  if (const auto fault = hosting::first_library_fault(cluster, ::geteuid() == 0)) {
    config::place_in_cluster_file(path, text, {"extensions", fault->extension, "library"})
        .refuse(printable("extension " + fault->extension + ": " + fault->problem));
  }
  for (const auto& warning : warnings.take()) warn(warning);
  return cluster;
}

}  // namespace troupe
