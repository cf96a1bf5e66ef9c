#pragma once

#include <boost/test/unit_test.hpp>
#include <csignal>
#include <sstream>

#include "runtime/shepherd/system/processes.hpp"
#include "tests/support/eventually.hpp"
#include "tests/support/scratch.hpp"

namespace troupe::test {

inline const std::string shepherd_path = TROUPE_BIN_DIR "/troupe-shepherd";
/// Waits in a program until the test creates the file `go`, or removes its folder.
inline const std::string gate = "while [ -d $PWD -a ! -e go ]; do sleep 0.02; done; ";

inline bool is_alive(pid_t pid) {
  const auto process = shepherd::find_process(pid);
  return process && !process->is_zombie;
}

/// A sticky folder for a site's programs, which run in it.
struct SiteFolder {
  SiteFolder() {
    using std::filesystem::perms;
    std::filesystem::permissions(scratch.path(), perms::all | perms::sticky_bit);
  }

  std::string program(const std::string& body) {
    auto path = scratch.write("program" + std::to_string(++written),
                              "#!/bin/sh\ncd " + scratch.path().string() + '\n' + body + '\n');
    std::filesystem::permissions(path, std::filesystem::perms{0755});
    return path;
  }

  /// The numbers on the line that a program writes to this file.
  std::vector<pid_t> pids_in(std::string_view file) const {
    BOOST_REQUIRE(eventually([&] { return scratch.read(file).ends_with('\n'); }));
    std::istringstream line{scratch.read(file)};
    std::vector<pid_t> pids;
    for (pid_t pid = 0; line >> pid;) pids.push_back(pid);
    return pids;
  }

  Scratch scratch;
  int written = 0;
};

}  // namespace troupe::test
