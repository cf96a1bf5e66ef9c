#include "runtime/daemon/tree/claimant.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "protocol/records/text.hpp"
#include "runtime/posix/whereabouts.hpp"

namespace troupe {
namespace {

/// The same folder under the same kernel, where only one daemon can hold the lock. So a controller
/// that is killed and started again need not wait for its own lease to run out.
std::string seat_of(const Home& home) {
  const char* const boot_id = "/proc/sys/kernel/random/boot_id";
  struct stat folder {};
  if (::stat(home.path.c_str(), &folder) != 0 || ::access(boot_id, R_OK) != 0) return {};
  return join({read_file(boot_id, 36), own_host_name(), std::to_string(folder.st_dev),
               std::to_string(folder.st_ino)},
              " ");
}

std::string address_for_others(link::HostPort address) {
  if (address.host == "0.0.0.0" || address.host == "::") address.host = own_host_name();
  return address.text();
}

}  // namespace

postgres::Claimant claimant_for(const DaemonSettings& settings) {
  return {seat_of(settings.home), own_host_name() + ':' + settings.home.path,
          settings.listen ? address_for_others(*settings.listen) : ""};
}

}  // namespace troupe
