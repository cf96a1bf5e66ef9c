#pragma once

#include <boost/test/unit_test.hpp>

#include "runtime/store/engine/format.hpp"
#include "runtime/store/engine/postgres/store.hpp"
#include "runtime/store/engine/sqlite.hpp"
#include "tests/support/scratch.hpp"

namespace troupe::test {

inline Job new_job(JobId id, const std::string& name = "job", uint32_t uid = 1000) {
  return {.id = id,
          .version = 1,
          .owner = {uid, uid, "user" + std::to_string(uid)},
          .spec = {.name = name}};
}

/// With the indices 10, 12, 14 and so on.
inline Job new_array(JobId id, uint32_t size) {
  auto job = new_job(id, "array");
  job.spec.array = ArraySpec{{{10, 10 + 2 * (size - 1), 2}}};
  job.array = ArrayProgress{.unstarted = {{{id + 1, id + 1 + size}}}};
  return job;
}

/// The job's next version.
inline Job in_state(Job job, JobState state) {
  ++job.version;
  job.state = state;
  return job;
}

inline Change change_of(const Job& job, size_t events = 1) {
  return {.jobs = {{job, std::vector<JobEvent>(events, JobEvent{.job = job.id})}}};
}

inline Change submission(const Job& job, const std::string& key = "", Payload payload = {}) {
  auto change = change_of(job);
  change.payload = std::make_shared<const Payload>(std::move(payload));
  change.key = key;
  return change;
}

/// The value of an optional that must have one.
template <class T>
T present(std::optional<T> value) {
  BOOST_REQUIRE(value.has_value());
  return std::move(*value);
}

/// An empty store: in the database at TROUPE_TEST_STORE if that is set, else in SQLite.
struct StoreFixture {
  StoreFixture() {
    if (const char* text = std::getenv("TROUPE_TEST_STORE")) {
      postgres::Database{url.emplace(text)}.run("DROP SCHEMA IF EXISTS troupe CASCADE");
    }
    reopen();
  }

  WriteResult write(const Change& change) { return store->write(std::array{&change}).front(); }
  std::string_view status_of(const Change& change) { return name_of(write(change).status); }
  void put(const Change& change) { BOOST_REQUIRE_EQUAL(status_of(change), "written"); }

  void reopen() {
    store.reset();
    if (url) tenure = postgres::Lease{*url, std::chrono::hours{1}}.take({"seat", "fixture"});
    store = url ? open_postgres_store(tenure) : open_sqlite_store(folder);
  }

  std::unique_ptr<StorageReader> open_reader() const {
    return url ? open_postgres_reader(*url) : open_sqlite_reader(folder);
  }

  std::unique_ptr<sql::Database> open_database() const {
    if (url) return std::make_unique<postgres::Database>(*url);
    return std::make_unique<sqlite::Database>(sqlite::database_path(folder), sql::Mode::write);
  }

  Scratch scratch;
  std::string folder = scratch / "store";
  std::optional<postgres::Url> url;
  std::shared_ptr<postgres::Tenure> tenure;
  std::unique_ptr<Storage> store;
};

}  // namespace troupe::test
