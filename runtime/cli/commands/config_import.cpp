#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "config/import/slurm_import.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/posix/fd.hpp"

namespace troupe::cli {
namespace {

/// glob() would do, but it can look up users, which a static program cannot.
std::vector<std::string> paths_like(const std::filesystem::path& pattern) {
  namespace fs = std::filesystem;
  std::error_code unreadable;
  if (fs::exists(pattern, unreadable)) return {pattern};
  if (pattern.native().find_first_of("*?[") == std::string::npos) return {};
  std::vector<std::string> paths;
  const auto parent = pattern.parent_path();
  for (const auto& folder : parent.empty() ? std::vector<std::string>{""} : paths_like(parent)) {
    for (const auto& entry : fs::directory_iterator{folder.empty() ? "." : folder, unreadable}) {
      const auto name = entry.path().filename();
      if (::fnmatch(pattern.filename().c_str(), name.c_str(), FNM_PERIOD) != 0) continue;
      paths.push_back(folder / name);
    }
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace

int commands::config_import(const Invocation& call) {
  std::string path;
  Grammar{call}
      .operand("FILE", path, "A slurm.conf")
      .note("It prints a cluster file, whose last comments list each key that did not carry over.")
      .parse();

  const auto read = [](const std::string& file) {
    return read_file(file, config::most_import_bytes + 1);
  };
  const auto imported = config::import_slurm_conf(path, {.read = read, .find = paths_like});
  print(imported.text);
  for (const auto& warning : imported.warnings) complain(warning);
  if (imported.keys_left_out > 0) {
    say(counted(imported.keys_left_out, "key") +
        " did not carry over; the last comments list each");
  }
  return 0;
}

}  // namespace troupe::cli
