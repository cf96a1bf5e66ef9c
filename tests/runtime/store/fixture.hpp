#pragma once

#include <boost/test/unit_test.hpp>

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

struct StoreFixture {
  WriteResult write(const Change& change) { return store->write(std::array{&change}).front(); }
  std::string_view status_of(const Change& change) { return name_of(write(change).status); }
  void put(const Change& change) { BOOST_REQUIRE_EQUAL(status_of(change), "written"); }

  void reopen() {
    store.reset();
    store = open_sqlite_store(folder);
  }

  Scratch scratch;
  std::string folder = scratch / "store";
  std::unique_ptr<Storage> store = open_sqlite_store(folder);
};

}  // namespace troupe::test
