#include "runtime/host/spawn_launcher.hpp"

#include <unistd.h>

#include <filesystem>

#include "runtime/host/spawn_helper.hpp"
#include "runtime/shepherd/channel.hpp"
#include "runtime/shepherd/spool/spool.hpp"
#include "runtime/shepherd/system/descriptors.hpp"

namespace troupe {

SpawnedLauncher spawn_launcher(const LauncherSettings& settings) {
  const std::string spool = std::filesystem::absolute(settings.spool);
  shepherd::Spool::create_folders(spool);

  auto errors = shepherd::Pipe::open();
  auto helper = spawn_helper(
      {settings.program, shepherd::launcher_flag, settings.home, spool, settings.node_name,
       std::to_string(settings.open_files), std::to_string(settings.cpus)},
      environ, {.errors = errors.write.get()});
  return {helper.pid, std::move(helper.pidfd), std::move(helper.channel), std::move(errors.read)};
}

}  // namespace troupe
