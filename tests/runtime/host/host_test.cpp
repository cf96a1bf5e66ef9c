#include <arpa/inet.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <boost/test/unit_test.hpp>
#include <csignal>
#include <future>

#include "runtime/host/addresses.hpp"
#include "runtime/host/launcher_process.hpp"
#include "runtime/host/machine.hpp"
#include "runtime/host/silence_watch.hpp"
#include "runtime/posix/fd.hpp"
#include "runtime/shepherd/system/words.hpp"
#include "tests/support/eventually.hpp"
#include "tests/support/scratch.hpp"

namespace troupe::test {
namespace {

using namespace std::literals;

struct Daemon {
  void start() {
    launcher.emplace(
        settings, [this](const launcher::Notice&) { ++notices; },
        [this](std::string cause) { exit.set_value(std::move(cause)); });
  }

  std::string cause_of_exit() {
    BOOST_REQUIRE((cause.wait_for(60s) == std::future_status::ready));
    return cause.get();
  }

  Scratch scratch;
  LauncherSettings settings{TROUPE_BIN_DIR "/troupe-shepherd", scratch.path(), scratch / "spool",
                            "n1"};
  std::atomic<int> notices = 0;
  std::promise<std::string> exit;
  std::future<std::string> cause = exit.get_future();
  std::optional<LauncherProcess> launcher;
};

BOOST_FIXTURE_TEST_SUITE(launcher_process, Daemon)

BOOST_AUTO_TEST_CASE(a_failed_start_names_its_cause) {
  const auto says = [](const std::string& text) {
    return [text](const std::exception& error) { return error.what() == text; };
  };
  settings.program = "/no/shepherd";
  BOOST_CHECK_EXCEPTION(start(), std::exception,
                        says("cannot start /no/shepherd: No such file or directory"));
  settings.spool = "/dev/null/spool";
  BOOST_CHECK_EXCEPTION(start(), std::exception,
                        says("cannot create /dev/null/spool: Not a directory"));
}

BOOST_AUTO_TEST_CASE(a_killed_launcher_is_reported_with_its_signal) {
  start();
  ::kill(launcher->pid(), SIGKILL);
  BOOST_TEST(cause_of_exit() == "the launcher was killed by SIGKILL");
  launcher->send(launcher::TakeSurvey{});
}

BOOST_AUTO_TEST_CASE(a_spool_of_a_newer_version_is_refused_and_left_alone) {
  std::filesystem::create_directories(scratch / "spool/steps");
  const uint32_t newer = 2;
  const auto content = std::string{reinterpret_cast<const char*>(&newer), 4} + "of unknown shape";
  const std::string file = scratch.write("spool/steps/1.1.0", content);
  start();
  BOOST_TEST(cause_of_exit() == "the launcher exited with status 1: " + file +
                                    " was written by a newer version of Troupe; run that version");
  BOOST_TEST(scratch.read("spool/steps/1.1.0") == content);
}

BOOST_AUTO_TEST_CASE(a_launcher_is_killed_for_silence_but_not_for_being_idle_or_busy) {
  start();
  launcher->set_patience(1s);
  // Commands that have no answer.
  for (int i = 0; i < 100'000; ++i) launcher->send(launcher::Forget{});
  launcher->send(launcher::Inspect{});
  BOOST_REQUIRE(eventually([&] { return notices == 1; }));
  BOOST_REQUIRE((cause.wait_for(2s) == std::future_status::timeout));
  ::kill(launcher->pid(), SIGSTOP);
  BOOST_TEST(cause_of_exit() == "the launcher was killed by SIGKILL: it had not answered for 1s");
}

BOOST_AUTO_TEST_CASE(a_late_tick_counts_no_more_than_one_on_time) {
  SilenceWatch silence{0};
  silence.hear();
  BOOST_TEST(silence.tick(4ms));
  std::this_thread::sleep_for(20ms);
  for (int i = 0; i < 3; ++i) BOOST_TEST(silence.tick(4ms));
  BOOST_TEST(!silence.tick(4ms));
}

BOOST_AUTO_TEST_CASE(sending_does_not_wait_for_a_stopped_launcher) {
  constexpr int commands = 20'000;
  start();
  ::kill(launcher->pid(), SIGSTOP);
  for (int i = 0; i < commands; ++i) launcher->send(launcher::Inspect{});
  ::kill(launcher->pid(), SIGCONT);
  BOOST_TEST(eventually([&] { return notices == commands; }));
}

BOOST_AUTO_TEST_CASE(destruction_reaps_even_a_stopped_launcher_in_silence) {
  start();
  const int pid = launcher->pid();
  ::kill(pid, SIGSTOP);
  launcher.reset();
  BOOST_TEST(::kill(pid, 0) == -1);
  BOOST_TEST((cause.wait_for(0s) == std::future_status::timeout));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(the_machine_is_measured_as_this_process_may_use_it) {
  cpu_set_t allowed;
  BOOST_REQUIRE(::sched_getaffinity(0, sizeof allowed, &allowed) == 0);
  const auto facts = measure_machine();
  BOOST_TEST(facts.capacity.millicpus == CPU_COUNT(&allowed) * millis_per_cpu);
  BOOST_TEST(facts.capacity.memory_bytes > 0);
  BOOST_TEST(facts.capacity.memory_bytes <= ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  BOOST_TEST((!facts.name.empty() && facts.name.find('.') == std::string::npos));

  cpu_set_t one{};
  CPU_SET(::sched_getcpu(), &one);
  BOOST_REQUIRE(::sched_setaffinity(0, sizeof one, &one) == 0);
  BOOST_TEST(measure_machine().capacity.millicpus == millis_per_cpu);
  ::sched_setaffinity(0, sizeof allowed, &allowed);
}

BOOST_AUTO_TEST_CASE(the_machine_has_attributes_and_a_user) {
  auto facts = measure_machine();
  auto& attributes = facts.attributes;
  BOOST_TEST(std::ranges::none_of(attributes, [](auto& entry) { return entry.second.empty(); }));
  BOOST_TEST(attributes["os"] == "linux");
  BOOST_TEST(!attributes["arch"].empty());
  BOOST_TEST(attributes["kernel"] + '\n' == read_file("/proc/sys/kernel/osrelease"));
  BOOST_TEST(attributes["hostname"] + '\n' == read_file("/proc/sys/kernel/hostname"));
  const bool has_model = read_file("/proc/cpuinfo").find("model name") != std::string::npos;
  BOOST_TEST(attributes.contains("cpu_model") == has_model);
  for (const auto part : shepherd::split(attributes["address"], ',')) {
    const std::string address{part};
    in6_addr number{};
    const int family = address.find(':') == std::string::npos ? AF_INET : AF_INET6;
    BOOST_TEST(::inet_pton(family, address.c_str(), &number) == 1, address);
    BOOST_TEST((!address.starts_with("127.") && address != "::1"));
  }
  const auto& main = attributes["main_address"];
  BOOST_TEST((shepherd::lists(attributes["address"], ',', main) || main == "127.0.0.1"));
  BOOST_TEST((attributes["platform"] == "amd64") == (attributes["arch"] == "x86_64"));
  BOOST_TEST(attributes["distribution_version"].find('"') == std::string::npos);
  BOOST_TEST(attributes["distribution"].empty() == (::access("/etc/os-release", R_OK) != 0));
  BOOST_TEST((facts.runs_as.uid == ::geteuid() && !facts.runs_as.name.empty()));
}

BOOST_AUTO_TEST_CASE(the_main_address_is_on_the_default_route) {
  const std::vector<InterfaceAddress> addresses{{"br0", "192.0.2.1"},
                                                {"eth0", "2001:db8::2"},
                                                {"eth0", "192.0.2.2"},
                                                {"eth1", "fe80::3"},
                                                {"eth1", "2001:db8::3"}};
  const std::string ipv4 =
      "Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT\n"
      "br0\t000200C0\t00000000\t0001\t0\t0\t0\t00FFFFFF\t0\t0\t0\n"
      "br0\t00000000\tFE0200C0\t0003\t0\t0\t100\t00000000\t0\t0\t0\n"
      "eth0\t00000000\tFE0200C0\t0003\t0\t0\t20\t00000000\t0\t0\t0\n";
  const std::string any(32, '0');
  const auto to_any = any + " 00 " + any + " 00 " + any;
  const auto ipv6 = to_any + " ffffffff 00000001 00000000 00200200       lo\n" + to_any +
                    " 00000400 00000001 00000000 00000003     eth1\n";
  BOOST_TEST(main_address(addresses, {ipv4, ipv6}) == "192.0.2.2");
  BOOST_TEST(main_address(addresses, {"", ipv6}) == "2001:db8::3");
  BOOST_TEST(main_address(addresses, {}) == "192.0.2.1");
  BOOST_TEST(main_address({}, {ipv4, ipv6}) == "127.0.0.1");
}

}  // namespace
}  // namespace troupe::test
