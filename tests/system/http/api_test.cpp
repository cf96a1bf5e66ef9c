// The HTTP API of real daemons. The scenarios are in the Python files beside this one.

#include "tests/site/scenario.hpp"

namespace troupe::test {
namespace {

boost::test_tools::assertion_result with_python(boost::unit_test::test_unit_id) {
  std::error_code unreadable;
  boost::test_tools::assertion_result result{
      std::filesystem::exists(cache_folder() / "clients/bin/openapi-spec-validator", unreadable)};
  result.message() << "no openapi-spec-validator; scripts/install-clients installs it";
  return result;
}

boost::test_tools::assertion_result with_promtool(boost::unit_test::test_unit_id) {
  std::error_code unreadable;
  boost::test_tools::assertion_result result{
      std::filesystem::exists(cache_folder() / "promtool", unreadable)};
  result.message() << "no promtool; scripts/install-promtool installs it";
  return result;
}

void play_python(const Site& site, const std::string& file_and_name) {
  const auto done =
      site.shell("SECRET=of-the-daemon '" + (cache_folder() / "clients").string() +
                 "/bin/python' -B '" TROUPE_TESTS_DIR "'/system/http/" + file_and_name);
  BOOST_TEST(done.code == 0, done.out << done.err);
}

#define IN_PYTHON(file, name, ...)                                 \
  BOOST_FIXTURE_TEST_CASE(name, Site __VA_OPT__(, ) __VA_ARGS__) { \
    play_python(*this, file " " #name);                            \
  }

BOOST_AUTO_TEST_SUITE(http_api, *boost::unit_test::precondition(with_python))

IN_PYTHON("contract.py", every_operation_answers_as_documented)
IN_PYTHON("jobs.py", a_job_starts_as_at_a_login)
IN_PYTHON("jobs.py", a_mistake_is_named)
IN_PYTHON("jobs.py", logs_are_followed_to_the_end)
IN_PYTHON("jobs.py", events_resume_across_a_restart)
IN_PYTHON("jobs.py", events_and_tokens_outlast_a_restore)
IN_PYTHON("jobs.py", a_submission_whose_fate_is_unknown_names_its_key)
IN_PYTHON("access.py", every_route_refuses_a_stranger_and_minds_the_owner)
IN_PYTHON("access.py", a_token_lasts_until_it_expires_or_is_revoked)
IN_PYTHON("access.py", env_leads_to_the_nearest_server)
IN_PYTHON("access.py", tls_is_required_off_loopback_and_renews)
IN_PYTHON("metrics.py", metrics_follow_jobs_and_nodes)
IN_PYTHON("metrics.py", promtool_accepts_a_scrape_and_the_alerts,
          *boost::unit_test::precondition(with_promtool))

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
