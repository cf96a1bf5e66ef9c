#include "config/cluster_file.hpp"

#include "submitting.hpp"

namespace troupe::test {
namespace {

ClusterConfig read(std::string_view text) { return config::read_cluster_file("c.toml", text); }

std::string liveness(const std::string& lines) {
  const auto timeouts = read("[timeouts]\n" + lines).timeouts;
  return join({to_text(timeouts.heartbeat), to_text(timeouts.unresponsive), to_text(timeouts.lost)},
              ", ");
}

BOOST_AUTO_TEST_SUITE(cluster_file)

BOOST_AUTO_TEST_CASE(every_key_is_optional) {
  BOOST_TEST(hash_of(read("# nothing\n")) == hash_of(ClusterConfig{}));
  const auto config = read("\ufeff[timeouts]\r\nkill = '200ms'\r\n[access]\r\nadmins = ['a', 'b']");
  BOOST_TEST(to_text(config.timeouts.kill) == "200ms");
  BOOST_TEST(to_text(config.timeouts.start) == "30s");
  BOOST_TEST(join(config.access.admins, " ") == "a b");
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
  CHECK_REFUSED(read("colour = 1"), "the keys here are timeouts, access");
  CHECK_REFUSED(read("\n[[nodes]]\nnames = 'a'"),
                "c.toml:2: this version does not support [nodes]");
  CHECK_REFUSED(read("timeouts = 5"), "c.toml:1: timeouts: expected a section");
  CHECK_REFUSED(liveness("kill = 5"), "c.toml:2: kill: expected a duration in quotes");
  CHECK_REFUSED(liveness("kill = '0s'"), "at least 1ms");
  CHECK_REFUSED(read("[access]\nadmins = 'ada'"), "c.toml:2: admins: expected a list");
  CHECK_REFUSED(read("[access]\nadmins = [\n1]"), "c.toml:3: admins: expected a list");
  for (const auto* text : {"\n[", "\n[=]", "\n[[\n", "\na = [}", "\na = 5s", "\n\xff"}) {
    CHECK_REFUSED(read(text), "c.toml:");
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
