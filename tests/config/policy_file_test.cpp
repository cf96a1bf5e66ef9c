// The keys of a cluster file that set scheduling policy.

#include "config/cluster_check.hpp"
#include "config/cluster_file.hpp"
#include "config/cluster_text.hpp"
#include "protocol/records/json.hpp"
#include "submitting.hpp"
#include "time_zone.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;

ClusterConfig policy_in(std::string_view text) { return config::read_cluster_file("c.toml", text); }

void check_refusals(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& refused : cases) CHECK_REFUSED(policy_in(refused.first), refused.second);
}

/// Sections from 1 to `count`, each of which names the one before it between `lead` and `tail`.
std::string chain(const std::string& family, const char* lead, const char* tail, int count) {
  auto text = '[' + family + ".1]\n";
  for (int i = 2; i <= count; ++i) {
    text += '[' + family + '.' + std::to_string(i) + "]\n" + lead + std::to_string(i - 1) + tail;
  }
  return text;
}

BOOST_AUTO_TEST_SUITE(policy_file)

BOOST_AUTO_TEST_CASE(every_key_reaches_its_field) {
  const auto config = policy_in(R"(
    scheduling = {backfill = "easy", backfill_reservations = 7, placement = "spread"}
    priority = {age = 1, max_age = "2h", fair_share = 3, half_life = "4h"}
    licenses = {"cad@db" = 2}
    nodes = [{names = "g", gpus = "A100:2, 1,v100:1"}]
    users.ada = {shares = 2, account = "ml", max_time = "1:00:00"}
    accounts.lab = {max_running_jobs = 1, max_queued_jobs = 2, max_cpus = 3, max_memory = "4G"}
    accounts.ml = {parent = "lab", shares = 5, users = ["ada"], max_gpus = 0}
    qos.low = {default = true, priority = -5, on_preempt = "cancel", grace = "0"}
    [qos.high]
    users = ["ada"]
    preempts = ["low"]
    max_time = "2h"
    per_user = {max_cpus = 8, max_time = "1h"}
    [partitions]
    a = {max_time = "3h", max_gpus = 6, priority = 9, preempts = ["b"], per_user.max_gpus = 2}
    b = {grace = "1m"}
    [reservations]
    fix = {start = 2031-06-30T12:00:00Z, duration = "90m"}
    [reservations.class]
    nodes = "n[1-2]"
    start = 2031-06-30T14:00:00.25+02:00
    end = 2031-06-30 10:00:00-03:00
    users = ["bob"]
    accounts = ["lab"])");
  const ClusterConfig expected{
      .nodes = {{.names = {"g"}, .gpus = 4, .gpu_types = {"a100", "a100", "", "v100"}}},
      .partitions = {{"a", {true, {}, true, 3h, {9, {.gpus = 6}, {.gpus = 2}, {"b"}}}},
                     {"b", {.service = {.grace = 1min}}}},
      .scheduling = {Backfill::easy, 7, Packing::spread},
      .priority = {1, 2h, 3, 4h},
      .users = {{"ada", {2, "ml", {.max_time = 1h}}}},
      .accounts = {{"lab", {.limits = {1, 2, 3, 4 * gib}}},
                   {"ml", {"lab", 5, {"ada"}, {.gpus = 0}}}},
      .qos = {{"high",
               {false, {"ada"}, {0, {.max_time = 2h}, {.cpus = 8, .max_time = 1h}, {"low"}}}},
              {"low", {true, {}, {.priority = -5, .on_preempt = OnPreempt::cancel, .grace = 0s}}}},
      .licenses = {{"cad@db", 2}},
      .reservations = {{"class", {false, {"n1", "n2"}, noon + 250ms, noon + 1h, {"bob"}, {"lab"}}},
                       {"fix", {.start = noon, .end = noon + 90min}}}};
  BOOST_TEST(to_json(config) == to_json(expected));
  BOOST_TEST(to_json(policy_in(config::cluster_file_text(config))) == to_json(expected));
}

BOOST_AUTO_TEST_CASE(a_named_user_overrides_the_others_key_by_key) {
  const auto users = policy_in(R"([users]
    ada = {max_cpus = 64, max_memory = "unlimited", max_time = "unlimited"}
    "*" = {shares = 3, account = "a", max_cpus = 8, max_gpus = 1, max_memory = "1G", max_time = "1h"}
    bob = {account = "", max_gpus = "UNLIMITED"})")
                         .users;
  BOOST_TEST(to_json(users.at("ada")) == to_json(UserPolicy{3, "a", {.cpus = 64, .gpus = 1}}));
  BOOST_TEST(to_json(users.at("bob")) ==
             to_json(UserPolicy{3, "", {.cpus = 8, .memory_bytes = gib, .max_time = 1h}}));
  CHECK_REFUSED(policy_in("[users.'$a']\n[users.'*']\nmax_cpus = -1"), "c.toml:3: max_cpus:");
}

BOOST_FIXTURE_TEST_CASE(a_time_without_an_offset_is_local, InCentralEurope) {
  const auto start = [](const std::string& time) {
    return policy_in("reservations.r = {duration = '1h', start = " + time + '}')
        .reservations.at("r")
        .start;
  };
  BOOST_TEST(to_text(start("2031-06-30T14:00:00")) == "2031-06-30T12:00:00.000Z");
  BOOST_TEST(to_text(start("2031-12-24T14:00:00")) == "2031-12-24T13:00:00.000Z");
  CHECK_REFUSED(start("2031-03-30T02:30:00"), "c.toml:1: start: the local clocks skip this time");
}

BOOST_AUTO_TEST_CASE(values_are_checked) {
  const std::string fix = "[reservations.fix]\nstart = 2031-06-30T12:00:00Z\n";
  check_refusals(
      {{"[scheduling]\nbackfill = 'fast'", R"(c.toml:2: backfill: expected one of "none", "easy")"},
       {"[scheduling]\nbackfill = true", "c.toml:2: backfill: expected one of"},
       {"[scheduling]\nbackfill_reservations = 1001", "must be from 1 to 1000"},
       {"[priority]\nage = -1", "c.toml:2: age: must be from 0"},
       {"[priority]\nhalf_life = '0'", "c.toml:2: half_life: must be at least"},
       {"[users.a]\nmax_cpu = 1", "c.toml:2: unknown key 'max_cpu'; did you mean 'max_cpus'?"},
       {"[users.a]\nmax_cpus = '4'", "c.toml:2: max_cpus: expected a whole number"},
       {"[users.a]\nmax_memory = 4", "c.toml:2: max_memory: expected a size"},
       {"[users.a]\nshares = 0", "c.toml:2: shares: must not be below 1"},
       {"[users]\nmax_cpus = 1",
        "c.toml:2: max_cpus: expected a section with a name, [users.NAME]"},
       {"\n[accounts.'a,b']", "c.toml:2: a,b: 'a,b' is not one name"},
       {"[qos.\"a\\u001b\"]", "has characters that do not print"},
       {"[qos.'']", "c.toml:1: a name must not be empty"},
       {"[qos.a]\nusers = ['*']", "c.toml:2: users: '*' is no wildcard"},
       {"[qos.a.per_user]\nmax_gpus = -1", "c.toml:2: max_gpus: must be from 0"},
       {"[qos.a.per_user]\npriority = 1", "c.toml:2: unknown key 'priority'"},
       {"[partitions.a]\nusers = []", "c.toml:2: unknown key 'users'"},
       {"[licenses]\n'a:b' = 1", "c.toml:2: a:b: 'a:b' is not a name"},
       {"[licenses]\na = -1", "c.toml:2: a: must be from 0"},
       {"[[nodes]]\nnames = 'a'\ngpus = 'a100'", "c.toml:3: gpus: expected a number of GPUs"},
       {"[[nodes]]\nnames = 'a'\ngpus = 'a:4096,b:1'", "c.toml:3: gpus: expected at most 4096"},
       {"\n[reservations.fix]\nduration = '1h'", "c.toml:2: fix: has no start"},
       {"[reservations.fix]\nstart = 'now'", "c.toml:2: start: expected a date and time"},
       {fix, "c.toml:1: fix: has no end"},
       {fix + "end = 2031-06-30T12:00:00Z", "c.toml:3: end: must be after start"},
       {fix + "end = 9999-01-01T00:00:00Z", "c.toml:3: end: must be in the years"},
       {fix + "duration = '0'", "c.toml:3: duration: must be more than 0"},
       {fix + "duration = '1h'\nend = 2032-01-01T00:00:00Z", "c.toml:3: duration: cannot go with"},
       {fix + "duration = '1h'\nnodes = []", "c.toml:4: nodes: must name a node"}});
}

BOOST_AUTO_TEST_CASE(sections_are_checked_against_each_other) {
  const std::string lab = "[accounts.lab]\nusers = ['ada']\n";
  check_refusals(
      {{lab + "[accounts.a]\nparent = 'lb'",
        "c.toml:4: parent: there is no account 'lb'; did you mean 'lab'?"},
       {"[accounts]\na.parent = 'b'\nb.parent = 'c'\nc.parent = 'b'",
        "c.toml:3: parent: goes in a circle, 'b' -> 'c' -> 'b'"},
       {lab + "[users.ada]\naccount = 'physics'", "c.toml:4: account: there is no account"},
       {lab + "[users.bob]\naccount = 'lab'", "c.toml:4: account: 'bob' may not use 'lab'"},
       {lab + "[users.'*']\naccount = 'lab'", "c.toml:4: account: 'lab' admits only its `users`"},
       {lab + "[reservations.r]\nstart = 2031-06-30T12:00:00Z\nduration = '1h'\naccounts = ['x']",
        "c.toml:6: accounts: there is no account 'x'"},
       {"[qos.a]\ndefault = true\n[qos.b]\ndefault = true",
        "c.toml:4: default: 'a' is the default"},
       {"[qos.a]\npreempts = ['main']\n[partitions.main]", "c.toml:2: preempts: there is no QOS"},
       {"[qos.a]\npreempts = ['a']", "c.toml:2: preempts: goes in a circle, 'a' -> 'a'"},
       {"[partitions]\na.preempts = ['b']\nb.preempts = ['a']", "c.toml:2: preempts: goes in a"}});
  BOOST_TEST(policy_in("[qos]\na.preempts = ['b', 'c']\nb.preempts = ['c']\nc = {}").qos.size() ==
             3U);
}

BOOST_AUTO_TEST_CASE(chains_and_expansions_are_bounded) {
  BOOST_TEST(policy_in(chain("accounts", "parent = '", "'\n", 32)).accounts.size() == 32U);
  CHECK_REFUSED(policy_in(chain("accounts", "parent = '", "'\n", 33)),
                "c.toml:65: parent: accounts can be nested at most 32 deep");
  CHECK_REFUSED(policy_in(chain("qos", "preempts = ['", "']\n", 1002)), "at most 1000 may");
  CHECK_REFUSED(policy_in(join(Words(99, "[[nodes]]\ngpus = 'rtx2080super:4096'"), "\n")),
                "the lists of GPUs of a file can expand to at most 4M");
}

BOOST_AUTO_TEST_CASE(a_record_that_no_file_gave_is_held_to_the_same_rules) {
  const auto fault = [](const ClusterConfig& config) {
    return config::fault_in(config).value_or("");
  };
  BOOST_TEST(
      has(fault({.scheduling = {.backfill_reservations = 0}}), "backfill_reservations: must"));
  BOOST_TEST(has(fault({.accounts = {{"a", {.shares = 0}}}}), "accounts.a.shares: must be from 1"));
  BOOST_TEST(has(fault({.qos = {{"q", {.service = {.grace = -1s}}}}}), "qos.q.grace: must be at"));
  BOOST_TEST(has(fault({.reservations = {{"r", {.end = Instant::max()}}}}), "r.end: must be in"));
  BOOST_TEST(has(fault({.partitions = {{"p", {true, {}, true, {}, {.limits = {.max_time = 1h}}}}}}),
                 "partitions.p.max_time: belongs"));
  const auto with_gpus = [&](int64_t count, const Words& types) {
    return fault({.nodes = {{.names = {"n"}, .gpus = count, .gpu_types = types}}});
  };
  BOOST_TEST(has(with_gpus(2, {"a100"}), "nodes.1.gpus: must have either"));
  BOOST_TEST(has(with_gpus(1, {""}), "nodes.1.gpus: must have either"));
  BOOST_TEST(has(with_gpus(1, {"A100"}), "is not a type"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
