// Nomad's own CLI against real daemons. The scenarios are in the shell files beside this one.

#include <unistd.h>

#include "tests/site/fleet.hpp"
#include "tests/site/scenario.hpp"
#include "tests/support/as_root.hpp"

namespace troupe::test {
namespace {

std::filesystem::path nomad_folder() { return cache_folder() / "nomad/bin"; }

boost::test_tools::assertion_result with_nomad(boost::unit_test::test_unit_id) {
  std::error_code unreadable;
  boost::test_tools::assertion_result result{
      std::filesystem::exists(nomad_folder() / "nomad", unreadable)};
  result.message() << "no nomad; scripts/install-nomad installs it";
  return result;
}

struct Laptop : Site {
  Laptop() {
    std::filesystem::create_directory_symlink(nomad_folder(), folder / "nomad-folder");
    ok({"up", "--name", "n1", "--cpus", "4", "--memory", "1G", "--config", "cluster.toml", "--http",
        linking::free_address().text()});
  }
};

struct Pair : Fleet {
  Pair() {
    std::filesystem::create_directory_symlink(nomad_folder(), folder / "nomad-folder");
    folder.write("cluster.toml", "[timeouts]\nkill = \"1s\"\n");
    ok({"down"});
    serve({"--no-node", "--http", linking::free_address().text()});
    for (const auto* name : {"a", "b"}) {
      std::filesystem::create_directory_symlink(add(name, 2).home, folder / name);
    }
  }
};

#define WITH_NOMAD(fixture, file, name, ...)                          \
  BOOST_FIXTURE_TEST_CASE(name, fixture __VA_OPT__(, ) __VA_ARGS__) { \
    play(*this, "nomad/" file, #name);                                \
  }

BOOST_AUTO_TEST_SUITE(nomad, *boost::unit_test::precondition(with_nomad))

WITH_NOMAD(Laptop, "jobs.sh", a_job_runs_and_is_seen_by_every_command)
WITH_NOMAD(Laptop, "jobs.sh", a_stopped_allocation_is_complete_but_its_job_is_cancelled)
WITH_NOMAD(Laptop, "jobs.sh", a_change_replaces_only_what_it_touches)
WITH_NOMAD(Laptop, "jobs.sh", what_fits_nowhere_is_registered_and_waits)
WITH_NOMAD(Laptop, "jobs.sh", what_troupe_does_not_do_is_refused_by_name)
WITH_NOMAD(Laptop, "jobs.sh", a_parameterized_job_is_dispatched)
WITH_NOMAD(Laptop, "jobs.sh", a_query_blocks_until_its_own_answer_changes)
WITH_NOMAD(Laptop, "jobs.sh", jobs_outlast_a_killed_controller)
WITH_NOMAD(Laptop, "jobs.sh", troupe_submit_reads_the_same_jobs)

WITH_NOMAD(Laptop, "tasks.sh", a_task_has_its_variables_templates_and_folders)
WITH_NOMAD(Laptop, "tasks.sh", no_path_leaves_the_allocation)
WITH_NOMAD(Laptop, "tasks.sh", tasks_share_an_allocation_and_its_fate)
WITH_NOMAD(Laptop, "tasks.sh", a_failure_is_restarted_and_then_rescheduled)
WITH_NOMAD(Laptop, "tasks.sh", a_task_gets_its_own_signal_and_time)
WITH_NOMAD(Laptop, "tasks.sh", logs_rotate_and_are_followed)

WITH_NOMAD(Pair, "nodes.sh", jobs_go_where_their_rules_say)
WITH_NOMAD(Pair, "nodes.sh", a_drain_waits_or_moves_and_is_never_a_success)
WITH_NOMAD(Pair, "nodes.sh", a_task_stops_when_its_node_is_cut_off)

WITH_NOMAD(Laptop, "access.sh", every_route_wants_a_token_and_keeps_secrets)
WITH_NOMAD(Laptop, "access.sh", user_is_for_administrators_or_that_user,
           *boost::unit_test::precondition(as_root))

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
