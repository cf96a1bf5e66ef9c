#pragma once

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>

#include <boost/test/unit_test.hpp>

#include "runtime/posix/fd.hpp"
#include "tests/support/scratch.hpp"

namespace troupe::test {

/// A file system that a test can fill. Only this process sees it.
class SmallDisk {
 public:
  /// The precondition of a test that uses one. It takes root.
  static boost::test_tools::assertion_result available(boost::unit_test::test_unit_id) {
    static const bool isolated = ::unshare(CLONE_NEWNS) == 0 &&
                                 ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
    return isolated;
  }

  SmallDisk() {
    BOOST_REQUIRE(available({}));
    BOOST_REQUIRE(::mount("tmpfs", folder_.path().c_str(), "tmpfs", 0, "size=32m,mode=700") == 0);
  }
  ~SmallDisk() { ::umount2(folder_.path().c_str(), MNT_DETACH); }

  std::filesystem::path operator/(std::string_view name) const { return folder_ / name; }

  void fill() const {
    const auto path = folder_ / "ballast";
    const Fd ballast{::open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600)};
    const std::string block(size_t{1} << 16, 'x');
    while (write_all(ballast.get(), block)) continue;
    BOOST_REQUIRE(errno == ENOSPC);
  }

  void clear() const { std::filesystem::remove(folder_ / "ballast"); }

 private:
  Scratch folder_;
};

}  // namespace troupe::test
