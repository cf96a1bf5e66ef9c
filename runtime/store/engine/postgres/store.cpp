#include "runtime/store/engine/postgres/store.hpp"

#include "runtime/store/engine/sql_storage.hpp"

namespace troupe::postgres {
namespace {

constexpr Duration statement_patience = std::chrono::seconds{30};

void require_held(const Tenure& tenure) {
  if (tenure.is_held()) return;
  sql::Error error{"this controller no longer holds the lease on the database of the store " +
                   tenure.url.name()};
  error.is_away = true;
  throw sql::Error{error};
}

Timing timing_within(const std::shared_ptr<Tenure>& tenure) {
  return {statement_patience, tenure->lease_time, [tenure] { require_held(*tenure); }};
}

void fence(sql::Database& database, Tenure& tenure) {
  if (lock_epoch(database) != tenure.cluster.epoch) tenure.end();
  require_held(tenure);
}

/// An earlier session's commit may be in doubt. Once its lock is free it has happened or never
/// will, so all that this session reads is settled, and writing it again finds out which.
void outlast_earlier_sessions(sql::Database& database, Tenure& tenure) {
  evict_writers(database, tenure.cluster.epoch);
  fence(database, tenure);
}

class Store final : public sql::Writer {
 public:
  explicit Store(const std::shared_ptr<Tenure>& tenure)
      : Writer{std::make_unique<Database>(
            tenure->url, timing_within(tenure),
            [tenure](Database& database) { outlast_earlier_sessions(database, *tenure); })},
        tenure_{tenure} {}

  ClusterIdentity begin_epoch() override { return tenure_->cluster; }

 private:
  std::optional<sql::Error> carry_out(const Work& work) override {
    const auto fenced = [&](bool has_room) {
      fence(database(), *tenure_);
      work(has_room);
    };
    return try_commit(fenced, true);
  }

  std::shared_ptr<Tenure> tenure_;
};

}  // namespace
}  // namespace troupe::postgres

namespace troupe {

std::unique_ptr<Storage> open_postgres_store(const std::shared_ptr<postgres::Tenure>& tenure) {
  return std::make_unique<postgres::Store>(tenure);
}

std::unique_ptr<StorageReader> open_postgres_reader(
    const std::shared_ptr<postgres::Tenure>& tenure) {
  return open_postgres_reader(tenure->url, postgres::timing_within(tenure));
}

std::unique_ptr<StorageReader> open_postgres_reader(const postgres::Url& url,
                                                    postgres::Timing timing) {
  return std::make_unique<sql::Reader<StorageReader>>(
      std::make_unique<postgres::Database>(url, std::move(timing)));
}

}  // namespace troupe
