#include <sqlite3.h>

#include <atomic>
#include <thread>

#include "fixture.hpp"
#include "tests/support/small_disk.hpp"

namespace troupe::test {
namespace {

namespace fs = std::filesystem;

bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

Change bulky_submission(JobId id) {
  return submission(new_job(id), "", {.script = std::to_string(id) + std::string(100'000, '#')});
}

struct DamageFixture : StoreFixture {
  DamageFixture() {
    for (JobId id = 1; id <= 3; ++id) put(bulky_submission(id));
    store.reset();
  }

  /// Without a checkpoint the change stays in the log, as after a crash.
  void tamper(const char* sql, bool checkpoint = true) const {
    sqlite3* handle = nullptr;
    sqlite3_open(file.c_str(), &handle);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, checkpoint ? 0 : 1, nullptr);
    BOOST_TEST(sqlite3_exec(handle, sql, nullptr, nullptr, nullptr) == SQLITE_OK);
    sqlite3_close(handle);
  }

  std::string content() const {
    return scratch.read("store/troupe.db") + scratch.read("store/troupe.db-wal");
  }

  void expect_refusal(std::string_view cause) const {
    const auto before = content();
    BOOST_CHECK_EXCEPTION(open_sqlite_store(folder), StoreError, [&](const StoreError& error) {
      BOOST_TEST_INFO(error.what());
      return mentions(error.what(), file) && mentions(error.what(), cause);
    });
    BOOST_TEST((content() == before));
  }

  std::string file = folder + "/troupe.db";
};

BOOST_FIXTURE_TEST_SUITE(damage, DamageFixture)

BOOST_AUTO_TEST_CASE(garbage_is_refused) {
  scratch.write("store/troupe.db", std::string(20'000, 'g'));
  expect_refusal("damaged");
}

BOOST_AUTO_TEST_CASE(garbage_behind_a_good_header_is_refused) {
  auto bytes = scratch.read("store/troupe.db");
  std::fill(bytes.begin() + 100, bytes.end(), 'g');
  scratch.write("store/troupe.db", bytes);
  expect_refusal("damaged");
}

BOOST_AUTO_TEST_CASE(a_garbled_log_is_refused) {
  scratch.write("store/troupe.db-wal", std::string(20'000, 'g'));
  expect_refusal("garbled");
}

BOOST_AUTO_TEST_CASE(a_store_that_is_cut_short_empty_or_missing_is_refused) {
  tamper("UPDATE cluster SET epoch = 9", false);
  fs::resize_file(file, fs::file_size(file) - 1);
  expect_refusal("cut short");
  fs::resize_file(file, 0);
  expect_refusal("empty");
  fs::remove(file);
  expect_refusal("missing");
}

BOOST_AUTO_TEST_CASE(a_foreign_database_is_refused) {
  tamper("PRAGMA application_id = 7");
  expect_refusal("another program");
}

BOOST_AUTO_TEST_CASE(a_newer_store_is_refused) {
  tamper("PRAGMA user_version = 2");
  expect_refusal("newer");
}

BOOST_AUTO_TEST_CASE(a_store_that_is_newer_only_in_its_log_is_refused) {
  tamper("PRAGMA user_version = 2", false);
  expect_refusal("newer");
}

BOOST_AUTO_TEST_CASE(a_bad_record_names_its_job_and_spares_the_others) {
  tamper(
      "UPDATE jobs SET record = x'c1' WHERE id = 2;"
      "UPDATE blobs SET bytes = x'00' WHERE id = (SELECT script FROM jobs WHERE id = 3)");
  reopen();
  BOOST_CHECK_EXCEPTION(store->find({2}), StoreError,
                        [](const auto& error) { return mentions(error.what(), "job 2"); });
  BOOST_CHECK_EXCEPTION(store->payload(3), StoreError,
                        [](const auto& error) { return mentions(error.what(), "job 3"); });
  BOOST_TEST(present(store->find({1})).id == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(files, StoreFixture)

BOOST_AUTO_TEST_CASE(all_are_private) {
  put(submission(new_job(1)));
  BOOST_TEST((fs::status(folder).permissions() == fs::perms{0700}));
  for (const auto& entry : fs::directory_iterator{folder}) {
    BOOST_TEST((entry.status().permissions() == fs::perms{0600}), entry.path());
  }
}

BOOST_AUTO_TEST_CASE(those_that_a_crash_leaves_hold_every_commit) {
  put(submission(new_job(1)));
  fs::copy(folder, scratch / "crashed");
  BOOST_TEST(present(open_sqlite_store(scratch / "crashed")->find({1})).id == 1U);
}

BOOST_AUTO_TEST_CASE(the_log_stays_small_under_constant_polling) {
  std::atomic<uint64_t> polls = 0;
  const std::jthread poller{[&](const std::stop_token& stop) {
    const auto reader = open_sqlite_reader(folder);
    for (; !stop.stop_requested(); ++polls) reader->list({.limit = 20});
  }};
  uintmax_t largest = 0;
  const auto is_small = [&] { return largest < fs::file_size(folder + "/troupe.db") / 2; };
  // A busy machine may stall the reader for a while, but a log that is never reused keeps up with
  // the database for ever.
  for (JobId id = 1; id <= 500 || polls == 0 || (!is_small() && id <= 5000); ++id) {
    put(bulky_submission(id));
    largest = std::max(largest, fs::file_size(folder + "/troupe.db-wal"));
  }
  BOOST_TEST(is_small());
}

BOOST_AUTO_TEST_SUITE_END()

struct FullDiskFixture : StoreFixture {
  FullDiskFixture() {
    folder = disk / "store";
    reopen();
    put(submission(new_job(1), "key"));
  }

  /// Returns the first refusal.
  WriteResult submit_until_refused() {
    for (;;) {
      auto result = write(bulky_submission(store->next_job_id()));
      if (result.status != WriteStatus::written) return result;
    }
  }

  SmallDisk disk;
};

BOOST_FIXTURE_TEST_SUITE(full_disk, FullDiskFixture,
                         *boost::unit_test::precondition(SmallDisk::available))

BOOST_AUTO_TEST_CASE(submissions_fail_but_existing_jobs_go_on_until_it_recovers) {
  const auto reader = open_sqlite_reader(folder);
  disk.fill();
  const auto refusal = submit_until_refused();
  BOOST_TEST(name_of(refusal.status) == "failed");
  BOOST_TEST((mentions(refusal.cause, "disk is full") && mentions(refusal.cause, folder)));

  const auto id = store->next_job_id();
  BOOST_TEST(status_of(submission(new_job(id))) == "failed");
  BOOST_TEST(status_of(submission(new_job(id), "key")) == "duplicate");
  auto job = new_job(1);
  for (int i = 0; i < 2000; ++i) put(change_of(job = in_state(job, JobState::running)));
  BOOST_TEST(present(reader->find({1})).version == job.version);

  disk.clear();
  put(submission(new_job(id)));
  BOOST_TEST(fs::exists(folder + "/reserve"));
}

BOOST_AUTO_TEST_CASE(documents_and_nodes_are_written_from_the_reserve) {
  disk.fill();
  const std::string bytes(500'000, 'c');
  BOOST_TEST(name_of(store->write_document("config", bytes).status) == "written");
  BOOST_TEST(!fs::exists(folder + "/reserve"));
  const std::array nodes{NodeRecord{.facts = {.name = "n1"}}};
  BOOST_TEST(name_of(store->write_nodes(nodes, {}).status) == "written");

  disk.fill();
  const auto refusal = store->write_document("config", std::string(2'000'000, 'd'));
  BOOST_TEST(mentions(refusal.cause, "disk is full"));
  BOOST_TEST((store->documents("config").at("config") == bytes));
}

BOOST_AUTO_TEST_CASE(a_restart_without_a_byte_to_spare_serves_reads) {
  const auto epoch = store->begin_epoch().epoch;
  disk.fill();
  submit_until_refused();
  store.reset();
  disk.fill();
  reopen();
  BOOST_TEST(store->begin_epoch().epoch == epoch);
  BOOST_TEST(present(open_sqlite_reader(folder)->find({1})).id == 1U);
  BOOST_TEST(status_of(change_of(in_state(new_job(1), JobState::cancelled))) == "failed");
}

BOOST_AUTO_TEST_CASE(a_checkpoint_that_it_interrupts_is_not_taken_for_damage) {
  for (JobId id = 2; id <= 20; ++id) put(bulky_submission(id));
  disk.fill();
  reopen();
  BOOST_TEST(fs::file_size(folder + "/troupe.db-wal") > fs::file_size(folder + "/troupe.db"));
  BOOST_TEST(store->payload(20)->script.starts_with("20#"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
