#include "config/cluster_file.hpp"

#include "config/cluster_check.hpp"
#include "config/cluster_text.hpp"
#include "protocol/records/json.hpp"
#include "submitting.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;

ClusterConfig read(std::string_view text) { return config::read_cluster_file("c.toml", text); }

std::string liveness(const std::string& lines) {
  const auto timeouts = read("[timeouts]\n" + lines).timeouts;
  return join({to_text(timeouts.heartbeat), to_text(timeouts.unresponsive), to_text(timeouts.lost)},
              ", ");
}

std::string default_partition(std::string_view text) {
  for (const auto& [name, partition] : read(text).partitions) {
    if (partition.is_default) return name;
  }
  return "";
}

BOOST_AUTO_TEST_SUITE(cluster_file)

BOOST_AUTO_TEST_CASE(every_key_is_optional) {
  BOOST_TEST(hash_of(read("# nothing\n")) == hash_of(ClusterConfig{}));
  const auto config = read("\ufeff[timeouts]\r\nkill = '200ms'\r\n[access]\r\nadmins = ['a', 'b']");
  BOOST_TEST(to_text(config.timeouts.kill) == "200ms");
  BOOST_TEST(to_text(config.timeouts.start) == "30s");
  BOOST_TEST(join(config.access.admins, " ") == "a b");
}

BOOST_AUTO_TEST_CASE(a_key_of_very_many_parts_is_refused) {
  CHECK_REFUSED(read('\n' + join(std::vector<std::string>(200'000, "a"), ".") + " = 1"),
                "c.toml:2:");
}

BOOST_AUTO_TEST_CASE(defaults_give_way_to_what_is_set) {
  BOOST_TEST(liveness("lost = '3s'") == "1s, 3s, 3s");
  BOOST_TEST(liveness("unresponsive = '600ms'") == "200ms, 600ms, 5m");
  BOOST_TEST(liveness("heartbeat = '2m'") == "2m, 6m, 6m");
  BOOST_TEST(liveness("heartbeat = '1s'") == "1s, 15s, 5m");
}

BOOST_AUTO_TEST_CASE(contradictions_are_refused) {
  CHECK_REFUSED(liveness("heartbeat = '9s'\nunresponsive = '9s'"),
                "c.toml:2: heartbeat: must be shorter than unresponsive");
  CHECK_REFUSED(liveness("heartbeat = '9s'\nlost = '2s'"), "must be shorter than lost");
  CHECK_REFUSED(liveness("unresponsive = '9s'\nlost = '2s'"), "c.toml:3: lost:");
}

BOOST_AUTO_TEST_CASE(mistakes_name_their_line) {
  CHECK_REFUSED(read("[timeouts]\n\nhartbeat = '1s'"),
                "c.toml:3: unknown key 'hartbeat'; did you mean 'heartbeat'?");
  CHECK_REFUSED(read("[timeout]"), "c.toml:1: unknown key 'timeout'; did you mean 'timeouts'?");
  CHECK_REFUSED(read("[HOOKS]"), "did you mean 'hooks'?");
  CHECK_REFUSED(read("colour = 1"), "the keys here are timeouts, access");
  CHECK_REFUSED(read("timeouts = 5"), "c.toml:1: timeouts: expected a section");
  CHECK_REFUSED(liveness("kill = 5"), "c.toml:2: kill: expected a duration in quotes");
  CHECK_REFUSED(liveness("kill = '0s'"), "at least 1ms");
  CHECK_REFUSED(read("[access]\nadmins = 'ada'"), "c.toml:2: admins: expected a list");
  CHECK_REFUSED(read("[access]\nadmins = [\n1]"), "c.toml:3: admins: expected a list");
  for (const auto* text : {"\n[", "\n[=]", "\n[[\n", "\na = [}", "\na = 5s", "\n\xff"}) {
    CHECK_REFUSED(read(text), "c.toml:");
  }
}

BOOST_AUTO_TEST_CASE(every_key_reaches_its_field) {
  const auto config = read(R"(
    hooks = {submit = "/s", prolog = "", job_ended = "/j"}
    health = {quarantine_after = 5, retry = "1s", interval = "2s"}
    [[nodes]]
    names = ["c[9-10]", "b", "c9"]
    cpus = 8
    memory = "32G"
    gpus = 2
    reserved_memory = "1G"
    weight = -3
    features = ["ib"]
    attributes = {rack = "r1"}
    power = "cloud"
    [[nodes]]
    names = "d"
    power = "cloud"
    [power.cloud]
    resume = "/up"
    suspend = "/down"
    resume_failed = "/failed"
    idle = "0"
    resume_timeout = "2s"
    suspend_timeout = "3s"
    retry = "4s"
    keep_warm = 5
    batch = 6
    resume_rate = 7
    suspend_rate = 8
    [partitions]
    all = {nodes = "*", max_time = "unlimited"}
    few = {nodes = "e,d", default = true, max_time = "1-12:00:00"})");
  const ClusterConfig expected{
      .hooks = {.submit = "/s", .job_ended = "/j"},
      .health = {5, 1s, 2s},
      .nodes = {{{"b", "c10", "c9"}, 8, 32 * gib, 2, gib, -3, {"ib"}, {{"rack", "r1"}}, "cloud"},
                {.names = {"d"}, .power = "cloud"}},
      .power = {{"cloud", {"/up", "/down", "/failed", 0s, 2s, 3s, 4s, 5, 6, 7, 8}}},
      .partitions = {{"all", {}}, {"few", {false, {"d", "e"}, true, 36h}}}};
  BOOST_TEST(to_json(config) == to_json(expected));
  BOOST_TEST(to_json(read(config::cluster_file_text(config))) == to_json(expected));
}

BOOST_AUTO_TEST_CASE(the_first_partition_is_the_default_unless_told_otherwise) {
  BOOST_TEST(default_partition("[partitions.z]\n[partitions.a]") == "z");
  BOOST_TEST(default_partition("[partitions.z]\ndefault = false\n[partitions.a]") == "a");
  CHECK_REFUSED(read("\n[partitions.z]\ndefault = false"), "c.toml:2: partitions: one must take");
  CHECK_REFUSED(read("[partitions.a]\ndefault = true\n[partitions.b]\ndefault = true"),
                "c.toml:4: default: 'a' is the default too");
}

BOOST_AUTO_TEST_CASE(sections_are_checked_against_each_other) {
  const std::string group = "[[nodes]]\nnames = 'n[1-3]'\n";
  CHECK_REFUSED(read(group + "[[nodes]]\nnames = 'n3'"), "c.toml:4: names: 'n3' is in an earlier");
  CHECK_REFUSED(read(group + "power = 'clod'\n[power.cloud]"),
                "c.toml:3: power: there is no power pool 'clod'; did you mean 'cloud'?");
  CHECK_REFUSED(read(group + "power = 'p'\n[power.p]\nsuspend = '/s'"),
                "c.toml:4: resume: is not set");
  CHECK_REFUSED(read(group + "power = 'p'\n[power.p]\nresume = '/r'\nsuspend = ''"),
                "c.toml:6: suspend: is not set");
  BOOST_TEST(read("[power.unused]").power.size() == 1U);
  CHECK_REFUSED(read(group + "memory = '1G'\nreserved_memory = '2G'"), "c.toml:4: reserved_memory");
}

BOOST_AUTO_TEST_CASE(values_are_checked) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[hooks]\nprolog = 'bin/x'", "c.toml:2: prolog: expected an absolute path"},
      {"[nodes]\nnames = 'a'", "c.toml:1: nodes: expected [[nodes]]"},
      {"\n[[nodes]]\ncpus = 1", "c.toml:2: names: is missing"},
      {"[[nodes]]\nname = 'a'", "c.toml:2: unknown key 'name'; did you mean 'names'?"},
      {"[[nodes]]\nnames = 'a/b'", "c.toml:2: names: expected node names"},
      {"[[nodes]]\nnames = 'a'\ncpus = -1", "c.toml:3: cpus: must be from 0"},
      {"[[nodes]]\nnames = 'a'\nmemory = 4096", "c.toml:3: memory: expected a size in quotes"},
      {"[[nodes]]\nnames = 'a'\nattributes.name = 'b'", "c.toml:3: name: every node has"},
      {"[power]\nresume = '/r'", "c.toml:2: resume: expected a section with a name, [power.NAME]"},
      {"[power.p]\nbatch = 0", "c.toml:2: batch: must be from 1"},
      {"[partitions.'a b']", "is not a name"},
      {"[partitions.p]\nmax_time = '30'", "c.toml:2: max_time: '30' needs a unit"}};
  for (const auto& refused : cases) CHECK_REFUSED(read(refused.first), refused.second);
}

BOOST_AUTO_TEST_CASE(an_extension_has_a_table_of_its_own_which_reads_back) {
  const auto config = read(
      "[extensions.e]\nlibrary = '/e.so'\nruns_on = 'both'\nfallback = 'accept'\n"
      "settings = { a.b = 0.5, on = true, list = [1, 'x\"'], none = [], empty = '' }\n"
      "[power.p]\nprovider = 'e'\n[[nodes]]\nnames = 'n'\npower = 'p'");
  BOOST_TEST(hash_of(read(config::cluster_file_text(config))) == hash_of(config));
  std::vector<std::string> settings;
  for (const auto& [key, texts] : config.extensions.at("e").settings) {
    settings.push_back(join({key, join(texts, "|")}, "="));
  }
  BOOST_TEST(join(settings, " ") == "a.b=0.5 empty= list=1|x\" none= on=true");
}

BOOST_AUTO_TEST_CASE(extensions_are_checked) {
  const std::string e = "[extensions.e]\nlibrary = '/e.so'\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[extensions.e]", "c.toml:1: library: is missing"},
      {"[extensions.e]\nlibrary = 'e.so'", "c.toml:2: library: expected an absolute path"},
      {"[extensions.process]\nlibrary = '/e.so'", "is the name of an executor that is built in"},
      {e + "deadline = '1h'", "c.toml:3: deadline: must be at most 10m"},
      {e + "runs_on = 'node'", "c.toml:3: runs_on: "},
      {e + "settings = { a.b = 1, 'a.b' = 2 }", "'a.b' is set twice"},
      {e + "settings.a = [[1]]", "c.toml:3: a: expected a text, a number"},
      {e + "[power.p]\nprovider = 'f'", "c.toml:4: provider: there is no extension 'f'"},
      {e + "[power.p]\nprovider = 'e'\nresume = '/r'", "leave those out"},
      {e + "runs_on = 'nodes'\n[power.p]\nprovider = 'e'", "it must run on the controller"}};
  for (const auto& refused : cases) CHECK_REFUSED(read(refused.first), refused.second);
}

BOOST_AUTO_TEST_CASE(host_lists_are_bounded) {
  CHECK_REFUSED(read("[[nodes]]\nnames = 'n[1-4000000000]'"), "c.toml:2: names: expected at most");
  CHECK_REFUSED(read("[[nodes]]\nnames = ['" + std::string(200, 'n') + "[1-30000]']"),
                "c.toml:2: names: the host lists of a file can expand to at most 4M");
}

BOOST_AUTO_TEST_CASE(a_record_that_no_file_gave_is_held_to_the_same_rules) {
  const auto fault = [](const ClusterConfig& config) {
    return config::fault_in(config).value_or("");
  };
  BOOST_TEST(fault({}) == "");
  BOOST_TEST(fault({{.heartbeat = 0s}}) == "timeouts.heartbeat: must be at least 1ms");
  BOOST_TEST(has(fault({{.kill = Duration::max()}}), "timeouts.kill: must be at most"));
  BOOST_TEST(has(fault({.nodes = {{{"b", "a"}}}}), "nodes.1.names: must be sorted"));
  BOOST_TEST(has(fault({.nodes = {{{"../a"}}}}), "is not a name"));
  BOOST_TEST(has(fault({.hooks = {.prolog = std::string{"/a\0b", 4}}}), "do not print"));
  BOOST_TEST(has(fault({.partitions = {{"p", {}}}}), "partitions: one must"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
