// Several controllers on one PostgreSQL server. The scenarios are in standby.sh.

#include "tests/site/scenario.hpp"

namespace troupe::test {
namespace {

boost::test_tools::assertion_result has_postgres(boost::unit_test::test_unit_id) {
  boost::test_tools::assertion_result result{
      Site{}.shell(". '" TROUPE_TESTS_DIR "/site/postgres.sh'; has_postgres").code == 0};
  result.message() << "PostgreSQL's server is not installed";
  return result;
}

}  // namespace

// Each starts all its daemons itself.
#define STANDBY_SCENARIO(name) \
  BOOST_FIXTURE_TEST_CASE(name, Site) { play(*this, "standby/standby.sh", #name); }

BOOST_AUTO_TEST_SUITE(standby, *boost::unit_test::precondition(has_postgres))

STANDBY_SCENARIO(a_killed_controller_is_succeeded_and_returns_as_a_standby)
STANDBY_SCENARIO(a_frozen_controller_is_succeeded_and_its_own_node_keeps_its_job)
STANDBY_SCENARIO(jobs_outlast_the_database)
STANDBY_SCENARIO(a_stop_or_a_restart_does_not_wait_for_the_lease)
STANDBY_SCENARIO(a_standby_replaces_its_damaged_identity)
STANDBY_SCENARIO(another_role_is_told_why_it_finds_no_store)
STANDBY_SCENARIO(the_password_is_kept_in_the_flags_alone)
STANDBY_SCENARIO(without_libpq_only_a_postgres_store_is_refused)

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
