// Backups, restores and retention with real daemons. The scenarios are in state.sh.

#include "tests/site/scenario.hpp"

namespace troupe::test {

BOOST_AUTO_TEST_SUITE(state)

SCENARIO("state/state.sh", a_backup_is_private_and_whole_while_jobs_come_and_go)
SCENARIO("state/state.sh", a_restore_settles_each_job_and_reuses_no_id)
SCENARIO("state/state.sh", a_restore_can_hold_what_may_have_run_since)
SCENARIO("state/state.sh", a_bad_file_or_target_is_refused_and_nothing_changes)
SCENARIO("state/state.sh", a_site_moves_to_postgres_and_back_while_a_job_runs)
SCENARIO("state/state.sh", history_is_purged_only_when_asked)

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
