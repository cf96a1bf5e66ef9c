#include "runtime/shepherd/spool/former_spools.hpp"

#include "node.hpp"
#include "runtime/shepherd/spool/spool.hpp"

namespace troupe::test {
namespace {

void age_by_eight_days(const std::filesystem::path& spool) {
  const auto then = std::filesystem::file_time_type::clock::now() - std::chrono::days{8};
  for (const auto& step : std::filesystem::directory_iterator{spool / "steps"}) {
    last_write_time(step, then);
  }
  last_write_time(spool / "steps", then);
  last_write_time(spool, then);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(former_spools)

BOOST_AUTO_TEST_CASE(only_old_spools_of_other_clusters_go) {
  const Scratch spools;
  for (const std::string name : {"own", "old", "recent"}) {
    shepherd::Spool::create_folders(spools / name);
    spools.write(name + "/steps/1.1.0", "");
    age_by_eight_days(spools / name);
  }
  spools.write("recent/steps/1.1.0", "an outcome");
  create_directory(spools / "no-spool");
  shepherd::remove_former_spools(spools / "own");
  for (const std::string name : {"own", "old", "recent", "no-spool"}) {
    BOOST_TEST(exists(spools / name) == (name != "old"), name);
  }
}

BOOST_FIXTURE_TEST_CASE(one_whose_job_still_runs_stays, Node) {
  reaches(launch(shell(gate)), StepPhase::running);
  kill_launcher();

  age_by_eight_days(spool);
  shepherd::remove_former_spools(scratch / "next");
  BOOST_TEST(exists(scratch / "spool/steps"));
  start_launcher();
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
