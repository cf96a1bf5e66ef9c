// Installing, packaging, upgrading and `troupe doctor`. The scenarios are in the files beside this.

#include <sys/socket.h>

#include <array>

#include "runtime/posix/home.hpp"
#include "tests/site/scenario.hpp"

/// A scenario that starts its own daemons. Decorators may follow its name.
#define DEPLOYMENT(file, name, ...)                                      \
  BOOST_FIXTURE_TEST_CASE(name, Site __VA_OPT__(, ) __VA_ARGS__) {       \
    play(*this, "deployment/" file, "cmake='" TROUPE_CMAKE "'; " #name); \
  }

namespace troupe::test {
namespace {

auto where_this_works(const std::string& command) {
  return boost::unit_test::precondition([command](boost::unit_test::test_unit_id) {
    boost::test_tools::assertion_result works{Site{}.shell(command).code == 0};
    works.message() << "this fails: " << command;
    return works;
  });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(installation)

DEPLOYMENT("installation.sh", an_installation_can_be_moved)
DEPLOYMENT("installation.sh", the_example_configuration_holds_when_uncommented)
DEPLOYMENT("installation.sh", manuals_and_completion_follow_the_help)
// Instrumented programs take minutes to pack.
DEPLOYMENT("installation.sh", the_package_holds_what_it_should_and_no_name_of_slurms,
           *where_this_works("hash dpkg-shlibdeps file && ! grep -q __asan_init '" TROUPE_BIN_DIR
                             "/troupe'"))

BOOST_FIXTURE_TEST_CASE(systemd_hears_when_the_daemon_serves, Site) {
  const Home manager{folder.path()};
  const SocketAddress address{manager};
  const Fd listener{::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  BOOST_TEST_REQUIRE(::bind(listener.get(), address.get(), address.size()) == 0);
  BOOST_TEST_REQUIRE(shell("NOTIFY_SOCKET=$PWD/trouped.sock troupe up").code == 0);
  std::array<char, 64> heard{};
  ::recv(listener.get(), heard.data(), heard.size() - 1, MSG_DONTWAIT);
  BOOST_TEST(std::string{heard.data()} == "READY=1");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(upgrade)

DEPLOYMENT("upgrade.sh", an_upgrade_of_the_controller_first_disturbs_no_job)
DEPLOYMENT("upgrade.sh", an_upgrade_of_the_nodes_first_disturbs_no_job)
DEPLOYMENT("upgrade.sh", a_daemon_keeps_to_the_helper_that_it_started_with)

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(doctor)

DEPLOYMENT("doctor.sh", the_doctor_finds_bad_hooks_where_they_run)
DEPLOYMENT("doctor.sh", the_doctor_finds_who_is_out_of_reach)
DEPLOYMENT("doctor.sh", the_doctor_finds_open_secrets_and_missing_cgroups)
DEPLOYMENT("doctor.sh", the_doctor_needs_no_daemon)
DEPLOYMENT("doctor.sh", the_doctor_finds_a_full_disk,
           *where_this_works("unshare --mount --map-root-user mount -t tmpfs none ."))

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
