#include <sys/stat.h>

#include <filesystem>

#include "protocol/records/codec.hpp"
#include "runtime/posix/fd.hpp"
#include "runtime/store/backup/backup_file.hpp"
#include "runtime/store/backup/draft.hpp"
#include "runtime/store/engine/attempt_ends.hpp"
#include "runtime/store/engine/batch.hpp"
#include "runtime/store/engine/feed.hpp"
#include "runtime/store/engine/format.hpp"
#include "runtime/store/engine/gaps.hpp"
#include "runtime/store/engine/listing.hpp"
#include "runtime/store/engine/postgres/lease.hpp"
#include "runtime/store/engine/postgres/schema.hpp"
#include "runtime/store/engine/sql_storage.hpp"
#include "runtime/store/engine/table_copy.hpp"

namespace troupe::backup {
namespace {

constexpr uint64_t skipped_events_per_id = 100;

/// How far a store has counted.
struct Counters {
  uint64_t epoch = 0;
  JobId next_job_id = 0;
  uint64_t last_sequence = 0;
};

Counters counters_of(sql::Database& database) {
  return {sql::identity_of(database).epoch, sql::next_job_id_in(database),
          sql::last_sequence_in(database)};
}

void hold_pending_jobs(sql::Database& database, Instant now) {
  constexpr size_t jobs_per_page = 1000;
  sql::Batch batch{database, false};
  for (JobId after = 0;;) {
    auto page = sql::list_unfinished(database, after, jobs_per_page);
    if (page.empty()) return batch.finish();
    after = page.back().id;
    for (auto& job : page) {
      const bool is_pending = job.state == JobState::pending;
      if (job.held || (job.array ? job.array->unstarted.empty() : !is_pending)) continue;
      job.held = true;
      if (is_pending) job.since = now;
      ++job.version;
      const JobEvent held{.job = job.id, .at = now, .what = event::Held{"a restore"}};
      batch.apply({.jobs = {{std::move(job), {held}}}});
    }
  }
}

class Restoration {
 public:
  Restoration(const std::string& file, const RestoreOptions& options, Instant now)
      : source_{open_verified(file)}, options_{options}, now_{now} {}

  Contents operator()(const std::string& folder) {
    take_note_of(folder);
    if (::mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST)
      throw_errno("cannot create " + folder);
    const auto path = sqlite::database_path(folder);
    Draft draft{path};
    {
      sql::Transaction writing{draft.database(), sql::Mode::write};
      load(draft.database());
      writing.commit();
    }
    auto contents = contents_of(draft.database(), path);
    set_aside(folder);
    draft.publish();
    sqlite::sync(folder + "/..");
    return contents;
  }

  Contents operator()(const postgres::Url& url) {
    postgres::Database target{url, {.statement = std::chrono::hours{1}}};
    postgres::create_if_absent(target);
    sql::Transaction writing{target, sql::Mode::write};
    postgres::lock_epoch(target);
    if (target.number("SELECT 1 FROM lease WHERE expires > clock_timestamp()")) {
      throw StoreError{"a controller holds the lease on the store " + url.name() +
                       "; stop all controllers, or wait until a dead one's lease has run out"};
    }
    take_note_of(target);
    load(target);
    auto contents = contents_of(target, url.name());
    writing.commit();
    return contents;
  }

 private:
  static std::runtime_error refusal(const std::string& store, const std::string& finding) {
    return std::runtime_error{"the store " + store + ' ' + finding +
                              "; give --replace to replace it"};
  }

  void take_note_of(sql::Database& present) {
    if (!options_.replaces && sql::has_any_row(present)) {
      throw refusal(present.name(), "is not empty");
    }
    replaced_ = counters_of(present);
  }

  void take_note_of(const std::string& folder) {
    try {
      if (const auto present = open_folder(folder)) take_note_of(*present);
    } catch (const StoreError&) {
      if (!options_.replaces) throw refusal(folder, "cannot be read");
    }
  }

  void load(sql::Database& target) {
    const sql::Transaction moment{*source_, sql::Mode::read};
    const auto then = counters_of(*source_);
    sql::copy_tables(*source_, target);

    // No one knows how many epochs have begun since the backup, but not one in each second.
    const uint64_t seconds = now_.time_since_epoch() / std::chrono::seconds{1};
    const auto cluster = sql::identity_of(*source_);
    target.run("UPDATE cluster SET id = ?, epoch = ?", sql::Text{cluster.id},
               std::max({then.epoch, replaced_.epoch, seconds}) + 1);

    auto gaps = sql::gaps_in(target);
    gaps.skipped_jobs.add({then.next_job_id, std::max(then.next_job_id + options_.skipped_ids,
                                                      replaced_.next_job_id)});
    sql::save_document(target, gaps_document, encode(gaps));
    const auto sequence = then.last_sequence + skipped_events_per_id * options_.skipped_ids;
    sql::skip_events_to(target, std::max(sequence, replaced_.last_sequence + 1), now_);
    if (options_.holds_pending_jobs) hold_pending_jobs(target, now_);
  }

  /// The database keeps its name too, since a daemon would take a folder without one for new.
  static void set_aside(const std::filesystem::path& folder) {
    using namespace std::filesystem;
    const path database = sqlite::database_path(folder);
    const path log = sqlite::log_path(database);
    if (!exists(database) && !exists(log)) return;
    const auto aside = folder / "replaced";
    remove_all(aside);
    create_directory(aside);
    if (exists(database)) create_hard_link(database, aside / database.filename());
    if (exists(log)) rename(log, aside / log.filename());
    remove(database.string() + "-shm");
    sqlite::sync(aside);
    sqlite::sync(folder);
  }

  std::unique_ptr<sqlite::Database> source_;
  RestoreOptions options_;
  Instant now_;
  Counters replaced_;
};

}  // namespace

Contents restore(const std::string& file, const Place& store, const RestoreOptions& options,
                 Instant now) {
  return std::visit(Restoration{file, options, now}, store);
}

}  // namespace troupe::backup
