// The scenarios are in cluster.sh.

#include "tests/site/link_peers.hpp"
#include "tests/site/scenario.hpp"

BOOST_AUTO_TEST_SUITE(slurm_cluster)

SCENARIO("slurm/cluster.sh", sinfo_shows_one_partition_where_none_is_configured)
SCENARIO("slurm/cluster.sh", sinfo_groups_like_nodes)
SCENARIO("slurm/cluster.sh", scontrol_drains_downs_and_resumes)
// A boot fails at once where no node could join.
BOOST_FIXTURE_TEST_CASE(scontrol_powers_nodes, troupe::test::Site) {
  ok({"up", "--name", "n1", "--listen", troupe::test::linking::free_address().text()});
  play(*this, "slurm/cluster.sh", "scontrol_powers_nodes");
}
SCENARIO("slurm/cluster.sh", scontrol_shows_the_cluster)
SCENARIO("slurm/cluster.sh", host_lists_need_no_daemon)
SCENARIO("slurm/cluster.sh", sshare_shows_the_tree)
SCENARIO("slurm/cluster.sh", sacctmgr_answers_from_the_cluster_file)
SCENARIO("slurm/cluster.sh", sinfo_filters)

BOOST_AUTO_TEST_SUITE_END()
