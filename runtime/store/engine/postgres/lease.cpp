#include "runtime/store/engine/postgres/lease.hpp"

#include <ctime>

#include "runtime/store/engine/postgres/schema.hpp"

namespace troupe::postgres {
namespace {

/// The holder gives up a tenth early, which allows for clocks that run at different rates.
Duration end_of(Duration asked_at, Duration lease_time) { return asked_at + lease_time * 9 / 10; }

int64_t micros(Duration time) { return std::chrono::microseconds{time}.count(); }

}  // namespace

Tenure::Tenure(Url url, Duration lease_time, ClusterIdentity cluster, Duration asked_at)
    : url{std::move(url)},
      lease_time{lease_time},
      cluster{std::move(cluster)},
      until_{end_of(asked_at, lease_time)} {}

Duration Tenure::clock() {
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  return std::chrono::floor<Duration>(std::chrono::seconds{now.tv_sec} +
                                      std::chrono::nanoseconds{now.tv_nsec});
}

bool Tenure::is_held() const {
  if (clock() < until_.load()) return true;
  until_ = Duration::zero();
  return false;
}

void Tenure::extend(Duration asked_at) {
  auto until = until_.load();
  if (clock() < until) until_.compare_exchange_strong(until, end_of(asked_at, lease_time));
}

Lease::Lease(const Url& url, Duration time) : url_{url}, time_{time}, database_{url, {time, time}} {
  Database patient{url, {.statement = std::chrono::minutes{1}}};
  create_if_absent(patient);
}

// Each of these changes is one statement, so a controller that freezes holds no lock for it.

std::optional<Claimant> Lease::holder() {
  auto row = database_.query(
      "SELECT seat, holder, address, id, lease.epoch FROM lease, cluster"
      " WHERE expires > clock_timestamp()");
  if (!row.next()) return std::nullopt;
  return Claimant{std::string{row.bytes(0)},
                  std::string{row.bytes(1)},
                  std::string{row.bytes(2)},
                  {std::string{row.bytes(3)}, row.number(4)}};
}

std::shared_ptr<Tenure> Lease::take(const Claimant& claimant) {
  const auto seat = sql::Value::unless_empty(claimant.seat);
  const auto bygone = database_.number(
      "SELECT epoch FROM lease WHERE expires <= clock_timestamp() OR seat = ?", seat);
  if (!bygone) return nullptr;
  evict_writers(database_, *bygone);
  const auto asked_at = Tenure::clock();
  auto row = database_.query(
      "WITH taken AS (UPDATE lease SET epoch = (SELECT epoch + 1 FROM cluster),"
      "  seat = coalesce(?1, ''), holder = ?2, address = ?3,"
      "  expires = clock_timestamp() + ?4 * interval '1 microsecond'"
      "  WHERE expires <= clock_timestamp() OR seat = ?1 RETURNING epoch)"
      " UPDATE cluster SET epoch = taken.epoch FROM taken RETURNING id, cluster.epoch",
      seat, claimant.name, claimant.address, micros(time_));
  if (!row.next()) return nullptr;
  return std::make_shared<Tenure>(
      url_, time_, ClusterIdentity{std::string{row.bytes(0)}, row.number(1)}, asked_at);
}

void Lease::renew(Tenure& tenure) {
  if (!tenure.is_held()) return;
  const auto asked_at = Tenure::clock();
  const auto renewed = database_.number(
      "UPDATE lease SET expires = clock_timestamp() + ?2 * interval '1 microsecond'"
      " WHERE epoch = ?1 AND (SELECT epoch FROM cluster) = ?1 RETURNING epoch",
      tenure.cluster.epoch, micros(time_));
  renewed ? tenure.extend(asked_at) : tenure.end();
}

void Lease::release(Tenure& tenure) {
  tenure.end();
  database_.run("UPDATE lease SET expires = '-infinity' WHERE epoch = ?", tenure.cluster.epoch);
}

uint64_t lock_epoch(sql::Database& database) {
  return database.number("SELECT epoch FROM cluster FOR UPDATE").value_or(0);
}

void evict_writers(sql::Database& database, uint64_t epoch) {
  database.run(
      "SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)"
      " WHERE relation = 'cluster'::regclass AND mode = 'RowShareLock'"
      " AND database = datid AND datname = current_database() AND usename = current_user"
      " AND pid <> pg_backend_pid() AND (SELECT epoch FROM cluster) = ?",
      epoch);
}

}  // namespace troupe::postgres
