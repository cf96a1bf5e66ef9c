#include "runtime/store/engine/checkpointer.hpp"

#include <sqlite3.h>

#include "runtime/store/engine/format.hpp"

namespace troupe::sqlite {
namespace {

constexpr int pages_between_tries = 1000;
constexpr int reader_patience_ms = 100;
/// A log that a large commit or a slow reader has stretched is cut back to this.
constexpr size_t kept_log_bytes = 3 * page_bytes * pages_between_tries;

}  // namespace

Checkpointer::Checkpointer(Database& database) : database_{database} {
  database_.run_script("PRAGMA journal_size_limit = " + std::to_string(kept_log_bytes));
  const auto hook = [](void* self, sqlite3*, const char*, int log_pages) {
    static_cast<Checkpointer*>(self)->on_commit(log_pages);
    return SQLITE_OK;
  };
  sqlite3_wal_hook(database_.handle(), hook, this);
}

Checkpointer::~Checkpointer() { sqlite3_wal_hook(database_.handle(), nullptr, nullptr); }

void Checkpointer::on_commit(int log_pages) {
  if (log_pages <= pages_at_last_try_) pages_at_last_try_ = 0;  // The log was rewound.
  if (log_pages < pages_at_last_try_ + pages_between_tries) return;
  if (pages_at_last_try_ == 0) {
    sqlite3_wal_checkpoint_v2(database_.handle(), "main", SQLITE_CHECKPOINT_PASSIVE, nullptr,
                              nullptr);
  } else {
    rewind_log();
  }
  pages_at_last_try_ = log_pages;
}

void Checkpointer::rewind_log() {
  sqlite3_busy_timeout(database_.handle(), reader_patience_ms);
  sqlite3_wal_checkpoint_v2(database_.handle(), "main", SQLITE_CHECKPOINT_RESTART, nullptr,
                            nullptr);
  sqlite3_busy_timeout(database_.handle(), Database::lock_patience_ms);
}

}  // namespace troupe::sqlite
