// What only the shared engine has: the lease, the fence, and a server that hangs up.

#include <future>

#include "fixture.hpp"
#include "runtime/store/engine/postgres/dialect.hpp"
#include "tests/support/eventually.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;

BOOST_AUTO_TEST_SUITE(postgres_texts)

BOOST_AUTO_TEST_CASE(parameters_are_numbered_and_hints_dropped) {
  BOOST_TEST(postgres::in_dialect("SELECT a FROM t INDEXED BY i WHERE b = ? AND c > ?") ==
             "SELECT a FROM t WHERE b = $1 AND c > $2");
  BOOST_TEST(postgres::in_dialect("SELECT ?2, ?1 FROM t NOT INDEXED") == "SELECT $2, $1 FROM t");
}

BOOST_AUTO_TEST_CASE(neither_a_name_nor_an_error_has_the_password) {
  for (const auto* text : {"postgresql://u:hush@h:1/d", "postgres://u@h:1/d?password=hush"}) {
    BOOST_TEST(postgres::Url{text}.name() == "postgresql://u@h:1/d");
  }
  for (const auto* text : {"postgresql://u:a@hush@h/d", "postgresql://u:1/hush@h/d",
                           "postgresql://u:hush%zz@h/d", "postgresql://u:hush", "mysql://u:hush@h",
                           "postgresql://h/d?password=a&hush", "password=hush"}) {
    BOOST_CHECK_EXCEPTION(postgres::Url{text}, StoreError, [](const StoreError& error) {
      return std::string_view{error.what()}.find("hush") == std::string_view::npos;
    });
  }
}

BOOST_AUTO_TEST_SUITE_END()

struct SharedFixture : StoreFixture {
  /// The holder does not notice, as if its clock stood still.
  void expire() { admin.run("UPDATE lease SET expires = now()"); }

  /// The next submissions run this as they commit.
  void on_commit(const char* create_function) {
    admin.run(create_function);
    admin.run(
        "CREATE CONSTRAINT TRIGGER mishap AFTER INSERT ON jobs INITIALLY DEFERRED"
        " FOR EACH ROW EXECUTE FUNCTION mishap()");
  }

  void expect_settling(const Change& change, bool was_written) {
    BOOST_TEST(store->find({1}).has_value() == was_written);
    admin.run("DROP TRIGGER mishap ON jobs");
    put(change);
    BOOST_TEST(store->events(1, 0).events.size() == 1U);
  }

  postgres::Database admin{present(url)};
  postgres::Lease rival{present(url), 1h};
};

// Run only by name, under tests/site/with-postgres.
BOOST_FIXTURE_TEST_SUITE(shared, SharedFixture, *boost::unit_test::disabled())

BOOST_AUTO_TEST_CASE(the_lease_has_one_holder_until_it_is_released) {
  BOOST_TEST(!rival.take({"other seat"}));
  BOOST_TEST(!rival.take({}));
  BOOST_TEST(present(rival.holder()).name == "fixture");
  rival.renew(*tenure);
  BOOST_TEST(tenure->is_held());
  rival.release(*tenure);
  BOOST_TEST(!rival.holder());
  BOOST_TEST(rival.take({})->cluster.epoch == tenure->cluster.epoch + 1);
}

BOOST_AUTO_TEST_CASE(a_holder_that_has_not_noticed_its_successor_writes_nothing) {
  put(submission(new_job(1)));
  expire();
  const auto successor = rival.take({});
  BOOST_TEST(tenure->is_held());
  BOOST_TEST(status_of(submission(new_job(2))) == "failed");
  BOOST_TEST(!tenure->is_held());
  BOOST_TEST(name_of(store->write_document("d", "1").status) == "failed");
  BOOST_TEST(name_of(store->write_nodes(std::vector<NodeRecord>(1), {}).status) == "failed");
  BOOST_TEST(open_postgres_store(successor)->next_job_id() == 2U);
}

BOOST_AUTO_TEST_CASE(nor_can_it_renew_or_release_the_lease_of_its_successor) {
  expire();
  BOOST_TEST(!!rival.take({.name = "next"}));
  rival.renew(*tenure);
  BOOST_TEST(!tenure->is_held());
  rival.release(*tenure);
  BOOST_TEST(present(rival.holder()).name == "next");
}

BOOST_AUTO_TEST_CASE(a_tenure_that_has_lapsed_is_not_revived) {
  postgres::Tenure lapsed{present(url), 1s, {}, postgres::Tenure::clock() - 1s};
  lapsed.extend(postgres::Tenure::clock());
  BOOST_TEST(!lapsed.is_held());
}

BOOST_AUTO_TEST_CASE(a_writer_frozen_in_a_transaction_neither_blocks_its_successor_nor_commits) {
  postgres::Database frozen{present(url)};
  sql::Transaction transaction{frozen, sql::Mode::write};
  postgres::lock_epoch(frozen);
  frozen.run("INSERT INTO documents VALUES ('stale', '')");
  expire();
  const auto successor = open_postgres_store(rival.take({}));
  BOOST_CHECK_THROW(transaction.commit(), sql::Error);
  BOOST_TEST(successor->documents("").empty());
}

BOOST_AUTO_TEST_CASE(a_commit_that_was_cut_off_is_in_doubt_and_found_missing) {
  on_commit(
      "CREATE FUNCTION mishap() RETURNS trigger LANGUAGE plpgsql AS"
      " 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60); RETURN NULL; END'");
  const auto change = submission(new_job(1));
  BOOST_CHECK_THROW(write(change), StoreError);
  expect_settling(change, false);
}

BOOST_AUTO_TEST_CASE(a_commit_whose_answer_was_lost_is_in_doubt_and_found_written) {
  on_commit(
      "CREATE FUNCTION mishap() RETURNS trigger LANGUAGE plpgsql AS"
      " 'BEGIN SET LOCAL synchronous_commit = on; RETURN NULL; END'");
  const auto change = submission(new_job(1));
  auto writing = std::async(std::launch::async, [&] { return write(change); });
  BOOST_TEST(eventually([&] {
    return admin
        .number(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'")
        .has_value();
  }));
  BOOST_CHECK_THROW(writing.get(), StoreError);
  expect_settling(change, true);
}

BOOST_AUTO_TEST_CASE(a_connection_that_was_closed_while_idle_costs_no_write) {
  put(submission(new_job(1)));
  admin.run(
      "SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity"
      " WHERE application_name = 'troupe' AND pid <> pg_backend_pid()");
  put(submission(new_job(2)));
}

BOOST_AUTO_TEST_CASE(a_newer_store_is_refused) {
  admin.run("UPDATE format SET version = 2");
  BOOST_CHECK_EXCEPTION(reopen(), StoreError, [](const StoreError& error) {
    return std::string_view{error.what()}.find("newer Troupe") != std::string_view::npos;
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
