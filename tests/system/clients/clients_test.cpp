#include "tests/site/scenario.hpp"

namespace troupe::test {
namespace {

boost::test_tools::assertion_result with_clients(boost::unit_test::test_unit_id) {
  std::error_code unreadable;
  boost::test_tools::assertion_result result{
      std::filesystem::exists(cache_folder() / "clients/bin/python", unreadable)};
  result.message() << "no submitit and dask-jobqueue; scripts/install-clients installs them";
  return result;
}

BOOST_AUTO_TEST_SUITE(real_clients, *boost::unit_test::precondition(with_clients))

SCENARIO("clients/real.sh", submitit_maps_an_array)
SCENARIO("clients/real.sh", submitit_reports_a_failure)
SCENARIO("clients/real.sh", submitit_runs_two_tasks)
SCENARIO("clients/real.sh", submitit_cancels)
SCENARIO("clients/real.sh", submitit_checkpoints_and_requeues)
SCENARIO("clients/real.sh", dask_computes_on_a_slurm_cluster)
SCENARIO("clients/real.sh", dask_computes_on_a_pbs_cluster)

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(replayed_clients)

SCENARIO("clients/replays.sh", parsl)
SCENARIO("clients/replays.sh", snakemake_with_a_cluster_command)
SCENARIO("clients/replays.sh", snakemake_plugin_learns_about_the_cluster)
SCENARIO("clients/replays.sh", snakemake_plugin_runs_jobs)
SCENARIO("clients/replays.sh", nextflow)
SCENARIO("clients/replays.sh", psij)
SCENARIO("clients/replays.sh", batchspawner)
SCENARIO("clients/replays.sh", batchtools)

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
