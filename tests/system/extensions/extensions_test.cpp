// Extensions, built against an installed copy, in real daemons. The scenarios are beside this file.

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

#include "tests/site/fleet.hpp"
#include "tests/site/scenario.hpp"
#include "tests/support/as_root.hpp"

namespace troupe::test {
namespace {

/// The folder with the installed copy and the libraries, which all cases share.
const std::string& built() {
  static const Scratch folder;
  static const std::string path = [] {
    const auto done =
        Site{}.shell("cd '" + folder.path().string() +
                     "'; tests='" TROUPE_TESTS_DIR
                     "'; "
                     ". \"$tests/site/checks.sh\"; . \"$tests/system/extensions/common.sh\"; "
                     "install_and_build '" TROUPE_BIN_DIR "/..'");
    if (done.code != 0) throw std::runtime_error{done.err};
    return folder.path();
  }();
  return path;
}

void play_extension(const Site& site, const std::string& file, const std::string& function) {
  site.folder.write("built", built());
  play(site, "extensions/" + file, function);
}

struct OneNode : Fleet {
  OneNode() { std::filesystem::create_directory_symlink(add("a", 2).home, folder / "a"); }
};

struct WithHttp : Site {
  WithHttp() { ok({"up", "--name", "n1", "--http", linking::free_address().text()}); }
};

boost::test_tools::assertion_result bubblewrap_works(boost::unit_test::test_unit_id) {
  const auto tried =
      Site{}.shell("bwrap --unshare-pid --unshare-net --ro-bind / / --proc /proc true");
  boost::test_tools::assertion_result result{tried.code == 0};
  result.message() << "bubblewrap does not work here: " << tried.err;
  return result;
}

boost::test_tools::assertion_result memory_is_enforced(boost::unit_test::test_unit_id) {
  const Cluster cluster;
  cluster.shell("troupe run --memory 32M -- sh -c 'head -c 100M /dev/zero | tail >/dev/null'");
  boost::test_tools::assertion_result result{cluster.state_of("1") == "out_of_memory"};
  result.message() << "it needs a memory cgroup";
  return result;
}

#define EXTENSION_SCENARIO(Fixture, file, name, ...)                  \
  BOOST_FIXTURE_TEST_CASE(name, Fixture __VA_OPT__(, ) __VA_ARGS__) { \
    play_extension(*this, file, #name);                               \
  }

BOOST_AUTO_TEST_SUITE(hosting)
EXTENSION_SCENARIO(Cluster, "hosting.sh", calls_reach_it_with_their_words_and_caller)
EXTENSION_SCENARIO(OneNode, "hosting.sh", a_call_whose_link_drops_is_not_repeated)
EXTENSION_SCENARIO(WithHttp, "hosting.sh", calls_come_over_http_too)
EXTENSION_SCENARIO(Cluster, "hosting.sh", only_administrators_restart_it,
                   *boost::unit_test::precondition(as_root))
EXTENSION_SCENARIO(Cluster, "hosting.sh", it_judges_submissions_or_its_fallback_does)
EXTENSION_SCENARIO(Cluster, "hosting.sh", no_event_is_missed_and_state_counts_each_once)
EXTENSION_SCENARIO(Site, "hosting.sh", its_state_and_cursor_outlast_a_restore)
EXTENSION_SCENARIO(Cluster, "hosting.sh", a_library_that_does_not_fit_is_refused_by_name)
EXTENSION_SCENARIO(Cluster, "hosting.sh", a_job_runs_with_its_executor_or_not_at_all)
EXTENSION_SCENARIO(Cluster, "hosting.sh", a_nomad_driver_may_name_it)
EXTENSION_SCENARIO(OneNode, "hosting.sh", a_node_follows_the_configuration_and_keeps_its_own_state)
BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(examples)
EXTENSION_SCENARIO(Site, "examples.sh", the_manual_leads_to_a_running_actor)
EXTENSION_SCENARIO(Site, "examples.sh", a_job_gets_more_memory_up_to_a_limit,
                   *boost::unit_test::precondition(memory_is_enforced))
EXTENSION_SCENARIO(Site, "examples.sh", a_sandboxed_job_writes_only_to_its_folder,
                   *boost::unit_test::precondition(bubblewrap_works))

BOOST_FIXTURE_TEST_CASE(a_node_is_woken_and_put_back_to_sleep_if_it_never_joins, Site) {
  const Fd udp{::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  sockaddr_in address{.sin_family = AF_INET, .sin_addr{htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  BOOST_TEST_REQUIRE(::bind(udp.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
  BOOST_TEST_REQUIRE(::getsockname(udp.get(), reinterpret_cast<sockaddr*>(&address), &size) == 0);
  play_extension(*this, "examples.sh",
                 "nodes_are_woken " + std::to_string(ntohs(address.sin_port)));

  for (const auto* mac : {"\x00\x00\x5e\x00\x53\x01", "\x01\x53\x00\x5e\x00\x00"}) {
    std::string expected(6, '\xff');
    for (int copy = 0; copy < 16; ++copy) expected.append(mac, 6);
    pollfd waiting{udp.get(), POLLIN};
    BOOST_TEST_REQUIRE(::poll(&waiting, 1, 60'000) == 1);
    std::string packet(200, '\0');
    packet.resize(::recv(udp.get(), packet.data(), packet.size(), 0));
    BOOST_TEST((packet == expected));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
