#pragma once

#include <cstdlib>

#include "tests/site/cluster.hpp"

/// A test case that runs the bash function of its name, from a file beneath tests/system, against
/// a Cluster. The function may use checks.sh.
#define SCENARIO(file, name)                               \
  BOOST_FIXTURE_TEST_CASE(name, ::troupe::test::Cluster) { \
    ::troupe::test::play(*this, file, #name);              \
  }

namespace troupe::test {

/// Where the scripts install the tools of others.
inline std::filesystem::path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache != nullptr && *cache != 0) return std::filesystem::path{cache} / "troupe";
  return std::filesystem::path{home != nullptr ? home : "/"} / ".cache/troupe";
}

inline void play(const Site& site, const std::string& file, const std::string& function) {
  const auto done =
      site.shell("tests='" TROUPE_TESTS_DIR "'; " +
                 (". \"$tests/site/checks.sh\"; . \"$tests/system/" + file) + "\"; " + function);
  BOOST_TEST(done.code == 0, done.out << done.err);
}

}  // namespace troupe::test
