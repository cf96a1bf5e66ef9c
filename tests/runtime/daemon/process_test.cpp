#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "runtime/daemon/process/config_file.hpp"
#include "runtime/daemon/process/flags.hpp"
#include "runtime/daemon/process/home_lock.hpp"
#include "runtime/daemon/process/log_file.hpp"
#include "runtime/daemon/process/logging.hpp"
#include "runtime/daemon/process/node_name.hpp"
#include "runtime/daemon/process/notify.hpp"
#include "tests/support/as_root.hpp"
#include "tests/support/small_disk.hpp"

namespace troupe::test {
namespace {

namespace fs = std::filesystem;
using boost::unit_test::precondition;
using Words = std::vector<std::string>;

unsigned mode_of(const fs::path& path) {
  return static_cast<unsigned>(fs::status(path).permissions());
}

auto mentions(const std::string& part) {
  return [part](const std::exception& error) {
    BOOST_TEST_INFO(error.what());
    return std::string_view{error.what()}.find(part) != std::string_view::npos;
  };
}

struct CommandLine {
  explicit CommandLine(Words given) : words{std::move(given)} {
    words.insert(words.begin(), "trouped");
    for (auto& word : words) argv.push_back(word.data());
  }
  int argc() const { return static_cast<int>(argv.size()); }

  Words words;
  std::vector<char*> argv;
};

struct HomeFixture {
  std::optional<Flags> try_parse(const Words& words) const {
    CommandLine line{words};
    return parse_flags(line.argc(), line.argv.data(), home);
  }
  Flags parse(const Words& words) const { return try_parse(words).value(); }

  Scratch scratch;
  Home home{scratch.path()};
};

BOOST_FIXTURE_TEST_SUITE(flags, HomeFixture)

BOOST_AUTO_TEST_CASE(each_is_read) {
  const auto flags = parse({"--config", "c.toml", "--name=n-1", "--cpus", "0", "--memory", "2G",
                            "--gpus", "4", "--features", "a,b", "--no-node", "--log-level", "debug",
                            "--background", "--notify-fd", "3"});
  BOOST_TEST((flags.config_file == fs::current_path() / "c.toml"));
  BOOST_TEST((flags.name == "n-1" && flags.cpus == 0 && flags.gpus == 4));
  BOOST_TEST((flags.memory_bytes == int64_t{2} << 30));
  BOOST_TEST(flags.features == (Words{"a", "b"}));
  BOOST_TEST((flags.no_node && flags.background && flags.notify_fd == 3));
  BOOST_TEST(flags.log_level == "debug");
  BOOST_TEST(!try_parse({"--version"}));
}

BOOST_AUTO_TEST_CASE(a_bad_one_is_named) {
  const std::vector<Words> bad{{"--cpus", "-1"},      {"--cpus", "many"},      {"--cpus"},
                               {"--memory", "big"},   {"--name", "a/b"},       {"--name", ""},
                               {"--features", "a b"}, {"--log-level", "loud"}, {"--colour"}};
  for (const auto& words : bad) {
    BOOST_CHECK_EXCEPTION(parse(words), std::runtime_error, mentions(words.front()));
  }
}

BOOST_AUTO_TEST_CASE(the_types_of_gpus_are_remembered) {
  remember_flags(parse({"--gpus", "V100:1,a100:2"}), home);
  BOOST_TEST((parse({}).gpus == 3 && parse({}).gpu_types == Words{"v100", "a100", "a100"}));
  BOOST_TEST(parse({"--gpus", "2"}).gpu_types.empty());
  for (const auto* list : {"", "-1", "4097", "a100", "a b:1", ":1", "a:1,", "a:b:1"}) {
    BOOST_CHECK_EXCEPTION(parse({"--gpus", list}), std::runtime_error, mentions("--gpus"));
  }
}

BOOST_AUTO_TEST_CASE(those_of_a_cluster_are_remembered) {
  remember_flags(parse({"--join", "ctl:7450,[::1]:1", "--token-file", "t"}), home);
  BOOST_TEST(parse({}).join == (Words{"ctl:7450", "[::1]:1"}));
  BOOST_TEST((parse({}).token_file == fs::current_path() / "t"));
  remember_flags(parse({"--listen", "0.0.0.0:7450", "--certificate-lifetime", "1h"}), home);
  BOOST_TEST((parse({}).listen == "0.0.0.0:7450" && parse({}).join.empty()));
  BOOST_TEST((parse({}).certificate_lifetime == std::chrono::hours{1}));
}

BOOST_AUTO_TEST_CASE(bad_addresses_and_contradictions_are_named) {
  const std::vector<Words> bad{{"--listen", "7450"},
                               {"--listen", "a:0"},
                               {"--join", "a:1,b"},
                               {"--join", ""},
                               {"--token-file", "t"},
                               {"--certificate-lifetime", "1h"},
                               {"--certificate-lifetime", "1s", "--listen", "a:1"},
                               {"--config", "c", "--join", "a:1"},
                               {"--no-node", "--join", "a:1"},
                               {"--listen", "a:2", "--join", "a:1"}};
  for (const auto& words : bad) {
    BOOST_CHECK_EXCEPTION(parse(words), std::runtime_error, mentions(words.front()));
  }
  BOOST_CHECK_EXCEPTION(parse({"--join", "a:1", "--token-file", "troupe1:secret"}),
                        std::runtime_error, mentions("not the token itself"));
}

BOOST_AUTO_TEST_CASE(a_node_keeps_its_name_while_its_spool_holds_steps) {
  const auto name_with = [&](const Words& words) {
    return settle_node_name(parse(words), home, "host");
  };
  BOOST_TEST(name_with({"--cpus", "2"}) == "host");
  remember_node_name("a", home);
  BOOST_TEST(name_with({"--cpus", "2"}) == "a");
  fs::create_directories(scratch / "spool/c1/steps");
  BOOST_TEST(name_with({"--name", "b"}) == "b");
  BOOST_CHECK_NO_THROW(name_with({"--no-node"}));

  scratch.write("spool/c1/steps/1.1.0", "");
  BOOST_TEST(name_with({"--name", "a"}) == "a");
  for (const auto& words : {Words{"--name", "b"}, Words{"--no-node"}}) {
    BOOST_CHECK_EXCEPTION(name_with(words), std::runtime_error, mentions("start it with --name a"));
  }
  scratch.write("node-name", "a/b");
  BOOST_CHECK_EXCEPTION(name_with({}), std::runtime_error, mentions("node-name is damaged"));
}

BOOST_AUTO_TEST_CASE(a_bare_start_uses_the_last_ones) {
  BOOST_TEST(!parse({}).cpus);
  remember_flags(parse({"--cpus", "4", "--name", "n1", "--background", "--notify-fd", "3"}), home);
  const auto bare = parse({"--notify-fd", "5"});
  BOOST_TEST((bare.cpus == 4 && bare.name == "n1" && !bare.background && bare.notify_fd == 5));
  BOOST_TEST(!parse({"--cpus", "2"}).name);

  scratch.write("flags", "garbage");
  BOOST_CHECK_EXCEPTION(parse({}), std::runtime_error, mentions(home.flags_file()));
  remember_flags(parse({"--cpus", "2"}), home);
  BOOST_TEST((parse({}).cpus == 2));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(config_file, HomeFixture)

BOOST_AUTO_TEST_CASE(a_missing_program_gets_a_warning) {
  const auto file = scratch.write("c.toml", "[hooks]\nprolog = \"/no/such/prolog\"\n");
  Words warnings;
  const auto config = load_config_file(file, [&](const auto& text) { warnings.push_back(text); });
  BOOST_TEST(config.hooks.prolog == "/no/such/prolog");
  BOOST_REQUIRE(warnings.size() == 1);
  BOOST_TEST(warnings[0].starts_with(file.string() + ":2:"), warnings[0]);
}

BOOST_AUTO_TEST_CASE(a_file_that_is_too_long_is_refused_rather_than_cut) {
  const auto file = scratch.write("c.toml", std::string(16 << 20, '\n') + "[hooks]\n");
  BOOST_CHECK_EXCEPTION(load_config_file(file, [](const auto&) {}), std::runtime_error,
                        [](const auto& error) {
                          return std::string_view{error.what()}.ends_with("name a cluster file");
                        });
}

BOOST_AUTO_TEST_CASE(root_refuses_a_program_that_others_can_replace, *precondition(as_root)) {
  const auto program = scratch.write("prolog", "#!/bin/sh\n");
  const auto file = scratch.write("c.toml", "[hooks]\nprolog = \"" + program.string() + "\"\n");
  const auto no_warning = [](const std::string& text) { BOOST_ERROR(text); };
  ::chmod(program.c_str(), 0755);
  BOOST_CHECK_NO_THROW(load_config_file(file, no_warning));
  ::chmod(program.c_str(), 0757);
  BOOST_CHECK_EXCEPTION(load_config_file(file, no_warning), std::runtime_error,
                        mentions("another user could replace " + program.string()));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(home_lock, HomeFixture)

BOOST_AUTO_TEST_CASE(a_second_daemon_is_told_the_pid_of_the_first) {
  const auto pid = std::to_string(::getpid());
  scratch.write("trouped.pid", "a longer text from before\n");
  {
    const HomeLock first{home};
    BOOST_CHECK_EXCEPTION(HomeLock{home}, std::runtime_error, mentions("pid " + pid));
    BOOST_TEST(scratch.read("trouped.pid") == pid + '\n');
  }
  BOOST_TEST(scratch.read("trouped.pid").empty());
}

BOOST_AUTO_TEST_CASE(a_predecessor_may_still_be_on_its_way_out) {
  std::optional<HomeLock> predecessor{home};
  const std::jthread exit{[&] { predecessor.reset(); }};
  BOOST_CHECK_NO_THROW(HomeLock{home});
}

BOOST_AUTO_TEST_CASE(the_modes_of_a_new_home_ignore_the_umask) {
  const auto usual = ::umask(077);
  const HomeLock lock{Home{scratch / "parent/home"}};
  ::umask(usual);
  BOOST_TEST(mode_of(scratch / "parent") == (::geteuid() == 0 ? 0755U : 0700U));
  BOOST_TEST(mode_of(scratch / "parent/home") == (::geteuid() == 0 ? 0711U : 0700U));
}

BOOST_AUTO_TEST_CASE(root_refuses_a_home_that_others_could_replace, *precondition(as_root)) {
  for (const auto* name : {"open", "sticky", "theirs"}) fs::create_directory(scratch / name);
  fs::permissions(scratch / "open", fs::perms{0777});
  fs::permissions(scratch / "sticky", fs::perms{01777});
  BOOST_REQUIRE(::chown((scratch / "theirs").c_str(), 54321, 54321) == 0);
  fs::create_symlink("theirs", scratch / "link");

  for (const auto* name : {"open/home", "sticky", "theirs", "theirs/home", "link/home"}) {
    BOOST_CHECK_EXCEPTION(HomeLock{Home{scratch / name}}, std::runtime_error,
                          mentions("another user could replace"));
  }
  BOOST_TEST(fs::is_empty(scratch / "theirs"));
  BOOST_CHECK_NO_THROW(HomeLock{Home{scratch / "sticky/home"}});
}

BOOST_AUTO_TEST_CASE(a_daemon_restarts_on_a_full_disk, *precondition(SmallDisk::available)) {
  const SmallDisk disk;
  home.path = disk / "home";
  std::optional<HomeLock> lock{home};
  remember_flags(parse({"--cpus", "4"}), home);
  lock.reset();
  disk.fill();

  lock.emplace(home);
  BOOST_TEST(read_file(home.pid_file()) == std::to_string(::getpid()) + '\n');
  BOOST_CHECK_NO_THROW(remember_flags(parse({}), home));
  BOOST_CHECK_THROW(remember_flags(parse({"--cpus", "5"}), home), std::system_error);
  BOOST_TEST((parse({}).cpus == 4));

  LogFile log{home.log_file(), 100};
  log.append("dropped\n");
  disk.clear();
  log.append("kept\n");
  BOOST_TEST(read_file(home.log_file()) == "kept\n");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(logging, HomeFixture)

BOOST_AUTO_TEST_CASE(a_background_daemon_logs_to_a_private_file) {
  start_logging({.log_level = "warn", .background = true}, home);
  spdlog::info("too slight");
  spdlog::warn("worth a line");
  start_logging({}, home);
  const auto log = scratch.read("trouped.log");
  BOOST_TEST(log.ends_with("Z warning worth a line\n"));
  BOOST_TEST(log.find("slight") == std::string::npos);
  BOOST_TEST(mode_of(home.log_file()) == 0600U);
}

BOOST_AUTO_TEST_CASE(the_file_rotates_across_restarts) {
  for (const auto* line : {"1\n", "2\n", "3\n", "4\n", "5\n", "6\n", "7\n"}) {
    LogFile{scratch / "log", 4}.append(line);
  }
  BOOST_TEST(scratch.read("log") == "7\n");
  BOOST_TEST(scratch.read("log.1") == "5\n6\n");
  BOOST_TEST(scratch.read("log.2") == "3\n4\n");
  BOOST_TEST(!fs::exists(scratch / "log.3"));
}

BOOST_AUTO_TEST_SUITE_END()

struct NoticeFixture {
  NoticeFixture() {
    BOOST_REQUIRE(::pipe(ends.data()) == 0);
    starter.reset(ends[0]);
  }

  static StartupNotice notice_for(const Words& words) {
    CommandLine line{words};
    return StartupNotice{line.argc(), line.argv.data()};
  }

  /// Returns only if the notice has closed its end.
  std::string heard() const { return read_all(starter.get(), "the pipe"); }

  std::array<int, 2> ends{};
  Fd starter;
};

BOOST_FIXTURE_TEST_SUITE(startup_notice, NoticeFixture)

BOOST_AUTO_TEST_CASE(warnings_come_before_ready) {
  auto notice = notice_for({"--notify-fd", std::to_string(ends[1])});
  BOOST_TEST(::fcntl(ends[1], F_GETFD) == FD_CLOEXEC);
  notice.warn("one\nready");
  notice.ready();
  BOOST_TEST(heard() == "warning: one\nwarning: ready\nready\n");
}

BOOST_AUTO_TEST_CASE(an_error_is_told_whatever_the_other_flags) {
  auto notice = notice_for({"--nonsense", "--notify-fd=" + std::to_string(ends[1])});
  notice.fail("no such flag");
  BOOST_TEST(heard() == "no such flag\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
