// Three nodes in network namespaces, through partitions, packet loss and kills of every daemon. The
// jobs keep their own diaries, against which the six promises are checked.

#include <random>
#include <set>
#include <sstream>

#include "tests/site/link_peers.hpp"
#include "tests/site/network.hpp"

namespace troupe::test::chaos {

using namespace std::chrono_literals;

constexpr int hosts = 4;
constexpr int cpus_each = 2;

const std::string diarist = R"sh(
note() { echo $TROUPE_JOB_ID $TROUPE_ATTEMPT $TROUPE_NODE $1 ${EPOCHREALTIME/[.,]/} >>diary; }
note start
for ((i = 0; i < $1; ++i)); do sleep 0.1; note alive; done
note end
exit $2)sh";

/// An attempt, as its own processes saw it.
struct Run {
  std::string node;
  int starts = 0;
  bool reached_end = false;
  int64_t first_sign = 0;
  int64_t last_sign = 0;
};

struct Promised {
  int status = 0;
  bool is_leased = false;
};

int number_from(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  return text == nullptr ? otherwise : std::stoi(text);
}

struct Storm {
  Storm() {
    controller.folder.write("job", "#!/bin/bash" + diarist);
    controller.folder.write("cluster.toml",
                            "[timeouts]\nheartbeat = '100ms'\nunresponsive = '1s'\nlost = '2s'\n"
                            "start = '1s'\nkill = '300ms'\n[health]\nretry = '500ms'");
    start(0, "--no-node --config cluster.toml --listen 0.0.0.0:7450");
    const auto token = controller.folder.write("token", controller.ok({"node", "token"}));
    for (int host = 1; host < hosts; ++host) {
      std::ostringstream flags;
      flags << "--join " << Network::hub_address(host) << ":7450 --token-file " << token
            << " --name n" << host << " --cpus " << cpus_each;
      start(host, flags.str());
    }
  }

  int up_to(int most) { return static_cast<int>(random() % (most + 1)); }

  void start(int host, const std::string& flags = "") {
    const auto done = machines.at(host).shell(network.on(host) + "troupe up " + flags);
    BOOST_REQUIRE_MESSAGE(done.code == 0, done.err);
    dead.erase(host);
  }

  void submit_some() {
    for (auto unfinished = controller.json({"jobs"}).size(); unfinished < 9; ++unfinished) {
      const Promised job{up_to(4) == 0 ? 3 : 0, up_to(2) == 0};
      Words words{"submit", "--output", "/dev/null", "--nodes", up_to(7) == 0 ? "2" : "1"};
      if (job.is_leased) words.insert(words.end(), {"--stop-after-disconnect", "1500ms"});
      words.insert(words.end(), {"job", std::to_string(up_to(up_to(3) == 0 ? 35 : 5)),
                                 std::to_string(job.status)});
      BOOST_TEST(promised.emplace(controller.ok(words), job).second, "an id came twice");
    }
  }

  void look_around() const {
    for (const auto& job : controller.json({"jobs"})) {
      const auto why = controller.json({"why", job["id"]});
      const auto& state = why["state"];
      if (state != "pending" && state != "starting" && state != "stopping") continue;
      BOOST_TEST((!why["reason"].is_null() && !why["since"].is_null()), "a silent wait: " << why);
      BOOST_TEST((state == "pending" || !why["deadline"].is_null()), "no deadline: " << why);
    }
  }

  void do_harm() {
    const int host = up_to(hosts - 1);
    if (dead.contains(host)) return start(host);
    if (host != 0 && up_to(2) != 0) {
      return network.lose_packets(host, std::array{0, 0, 25, 100}.at(up_to(3)));
    }
    machines.at(host).kill_daemon();
    dead.insert(host);
    if (host == 0 && up_to(1) == 0) start(0);
  }

  void calm_down() {
    for (int host = 1; host < hosts; ++host) network.lose_packets(host, 0);
    while (!dead.empty()) start(*dead.begin());
  }

  /// By job and attempt.
  std::map<std::string, std::map<size_t, Run>> diaries() const {
    std::map<std::string, std::map<size_t, Run>> runs;
    std::istringstream lines{controller.folder.read("diary")};
    std::string job;
    std::string node;
    std::string sign;
    size_t attempt = 0;
    for (int64_t at = 0; lines >> job >> attempt >> node >> sign >> at;) {
      auto& run = runs[job].try_emplace(attempt, Run{.node = node, .first_sign = at}).first->second;
      run.starts += sign == "start" ? 1 : 0;
      run.reached_end |= sign == "end";
      run.last_sign = at;
    }
    return runs;
  }

  const int seed = number_from("TROUPE_TEST_SEED", 1);
  std::mt19937 random{static_cast<unsigned>(seed)};
  Network network{hosts};
  std::array<linking::Machine, hosts> machines;
  linking::Machine& controller = machines.front();
  std::set<int> dead;
  std::map<std::string, Promised> promised;  ///< By the ids that were acknowledged.
};

/// Adds to `load` the attempts that held their bookings to the end.
void check_job(const Json& record, const Promised& promise, const std::map<size_t, Run>& runs,
               std::map<std::string, std::multimap<int64_t, int>>& load) {
  const auto& attempts = record["attempts"];
  const bool was_given_up = record["state"] == "lost" && attempts.size() > 10;
  if (!was_given_up) {
    BOOST_TEST(record["exit_code"] == promise.status);
    BOOST_TEST((runs.contains(attempts.size()) && runs.at(attempts.size()).reached_end));
  }
  int64_t previous_sign = 0;
  for (const auto& [number, run] : runs) {
    const auto& attempt = attempts.at(number - 1);
    BOOST_TEST(run.starts == 1);
    BOOST_TEST(attempt["nodes"][0] == run.node);
    BOOST_TEST(attempt["state"] != "launch_failed", "an attempt that was moved ran all the same");
    BOOST_TEST((number == attempts.size() || attempt["state"] == "lost"));
    if (promise.is_leased) BOOST_TEST(run.first_sign > previous_sign, "leased attempts overlap");
    previous_sign = run.last_sign;
    if (attempt["state"] == "lost") continue;
    for (const auto& node : attempt["nodes"]) {
      load[node].insert({{run.first_sign, 1}, {run.last_sign, -1}});
    }
  }
}

BOOST_FIXTURE_TEST_CASE(the_six_promises_hold_through_partitions_loss_and_kills, Storm,
                        *boost::unit_test::precondition(Network::available)) {
  BOOST_TEST_INFO_SCOPE("TROUPE_TEST_SEED=" << seed);
  for (int faults = number_from("TROUPE_TEST_FAULTS", 30); faults > 0; --faults) {
    if (!dead.contains(0)) {
      submit_some();
      look_around();
    }
    do_harm();
    // How long the fault lasts, at least.
    std::this_thread::sleep_for(up_to(800) * 1ms);
  }
  calm_down();
  BOOST_REQUIRE_MESSAGE(eventually([&] { return controller.json({"jobs"}).empty(); }, 120s),
                        controller.ok({"jobs"}) << '\n'
                                                << controller.ok({"nodes"}));
  BOOST_TEST(eventually([&] {
    return std::ranges::all_of(controller.json({"nodes"}), [](const Json& node) {
      return node["schedulable"] == true && node["booked"]["cpus"] == 0;
    });
  }));

  auto runs = diaries();
  std::map<std::string, std::multimap<int64_t, int>> load;
  size_t lost = 0;
  for (const auto& [id, promise] : promised) {
    const auto record = controller.job(id);
    BOOST_TEST_CONTEXT(record) { check_job(record, promise, runs[id], load); }
    lost +=
        std::ranges::count(record["attempts"], "lost", [](auto& each) { return each["state"]; });
  }
  for (const auto& [node, changes] : load) {
    int running = 0;
    for (const auto& [at, change] : changes) BOOST_TEST((running += change) <= cpus_each);
  }
  BOOST_TEST_MESSAGE(promised.size() << " jobs, of whose attempts " << lost << " were lost");
}

}  // namespace troupe::test::chaos
