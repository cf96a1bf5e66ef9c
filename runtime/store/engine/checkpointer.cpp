#include "runtime/store/engine/checkpointer.hpp"

#include <sqlite3.h>

#include <thread>

#include "runtime/store/engine/format.hpp"

namespace troupe::sqlite {
namespace {

constexpr int pages_between_tries = 1000;
constexpr std::chrono::milliseconds reader_patience{100};
constexpr std::chrono::microseconds retry_interval{500};
/// A log that a large commit or a slow reader has stretched is cut back to this.
constexpr size_t kept_log_bytes = 3 * page_bytes * pages_between_tries;

int checkpoint(Database& database, int mode) {
  return sqlite3_wal_checkpoint_v2(database.handle(), "main", mode, nullptr, nullptr);
}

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
    checkpoint(database_, SQLITE_CHECKPOINT_PASSIVE);
  } else {
    rewind_log();
  }
  pages_at_last_try_ = log_pages;
}

void Checkpointer::rewind_log() {
  // SQLite's own wait is for a reader's slot to fall idle, which a busy reader's never does. A
  // fresh try sees that the reader has moved on to the latest commit.
  sqlite3_busy_timeout(database_.handle(), 0);
  const auto deadline = std::chrono::steady_clock::now() + reader_patience;
  while (checkpoint(database_, SQLITE_CHECKPOINT_RESTART) == SQLITE_BUSY &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(retry_interval);
  }
  sqlite3_busy_timeout(database_.handle(), Database::lock_patience_ms);
}

}  // namespace troupe::sqlite
