#include "runtime/store/engine/listing.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "protocol/records/text.hpp"
#include "runtime/store/engine/decoding.hpp"
#include "runtime/store/engine/lookup.hpp"
#include "runtime/store/engine/recent_jobs.hpp"

namespace troupe::sql {
namespace {

constexpr size_t page_record_bytes = limits::frame_bytes / 4;
/// A filter that matches little must not hold the connection, and with it the log, for long.
constexpr size_t rows_examined_per_page = 100'000;
/// Rows to a query. It starts small after each leap, which wastes the rest.
constexpr size_t first_stride = 16;
constexpr size_t longest_stride = 1024;

bool holds_part_of(const Job& job, std::string_view node) {
  const auto* attempt = job.live_attempt();
  return attempt != nullptr && std::ranges::count(attempt->shares, node, &Share::node) > 0;
}

api::JobView view_in(Database& database, JobId id, std::string_view record) {
  api::JobView view{decode_job(database, id, record)};
  view.tally = tally_of(database, view.job);
  return view;
}

/// Finds one page of jobs.
class JobScan {
 public:
  JobScan(Database& database, const api::ListJobs& filter, const TakeJob& take)
      : database_{database},
        filter_{filter},
        take_{take},
        limit_{std::clamp(filter.limit, 1U, limits::page_entries)},
        position_{std::max(filter.after, filter.elements_of.value_or(0))},
        end_{filter.elements_of ? last_id_of(database, *filter.elements_of)
                                : std::numeric_limits<JobId>::max()} {
    // Since the epoch every job is recent, and to find that out would read all events.
    if (filter.ended_since && *filter.ended_since != Instant{} && !filter.node)
      recent_.emplace(database, *filter.ended_since);
  }

  std::optional<JobId> run() {
    while (scan_to_next_gap()) continue;
    return next_;
  }

 private:
  enum Column { id, array_id, last_id, state, uid, user, name, record };

  Rows rows_ahead() {
    if (filter_.node) {
      return database_.query(
          "SELECT id, array_id, last_id, state, uid, \"user\", name, record FROM jobs"
          " INDEXED BY active WHERE ended = 0 AND state <> 'pending' AND id > ? AND id <= ?"
          " ORDER BY id LIMIT ?",
          position_, end_, stride_);
    }
    if (recent_) {
      const auto next = recent_->next_after(position_).value_or(0);
      return database_.query(
          "SELECT id, array_id, last_id, state, uid, \"user\", name, record FROM jobs"
          " WHERE id = ? AND id <= ?",
          next, end_);
    }
    const bool history = filter_.ended_too || filter_.ended_since.has_value() ||
                         std::ranges::any_of(filter_.states, is_final);
    return database_.query(
        history ? "SELECT id, array_id, last_id, state, uid, \"user\", name, record FROM jobs"
                  " WHERE id > ? AND id <= ? ORDER BY id LIMIT ?"
                : "SELECT id, array_id, last_id, state, uid, \"user\", name, record FROM jobs"
                  " INDEXED BY unfinished WHERE ended = 0 AND id > ? AND id <= ?"
                  " ORDER BY id LIMIT ?",
        position_, end_, stride_);
  }

  /// True if it stopped to leap over an array's elements, to the next recent job, or for more rows.
  bool scan_to_next_gap() {
    size_t rows = 0;
    for (auto row = rows_ahead(); row.next(); ++rows) {
      const bool wanted = matches(row);
      if (++examined_ > rows_examined_per_page || (wanted && is_full())) {
        next_ = position_;
        return false;
      }
      if (wanted) add(row);
      // An array and its elements have one owner.
      const bool wants_elements = filter_.elements_of || filter_.node || filter_.elements_too;
      position_ = row.number(wants_elements && is_of_user(row) ? id : last_id);
      if (recent_ || position_ != row.number(id)) {
        stride_ = first_stride;
        return true;
      }
    }
    return rows == std::exchange(stride_, std::min(4 * stride_, longest_stride));
  }

  bool is_in_scope(const Rows& row) const {
    if (filter_.elements_too && !filter_.elements_of && !filter_.node) return true;
    if (!filter_.node) return row.number(array_id) == filter_.elements_of.value_or(0);
    // A record holds its nodes' names verbatim, so most need no decoding.
    return row.bytes(record).find(*filter_.node) != std::string_view::npos &&
           holds_part_of(decode_job(database_, row.number(id), row.bytes(record)), *filter_.node);
  }

  /// A client that cannot look up its user's name gives the id.
  bool is_of_user(const Rows& row) const {
    return !filter_.user || *filter_.user == row.bytes(user) ||
           parse_number<uint64_t>(*filter_.user) == row.number(uid);
  }

  bool matches(const Rows& row) const {
    const auto is_its_state = [&](JobState wanted) { return name_of(wanted) == row.bytes(state); };
    return is_in_scope(row) && is_of_user(row) &&
           (!filter_.name || *filter_.name == row.bytes(name)) &&
           (filter_.states.empty() || std::ranges::any_of(filter_.states, is_its_state));
  }

  bool is_full() const { return taken_ == limit_ || bytes_ >= page_record_bytes; }

  void add(const Rows& row) {
    auto view = view_in(database_, row.number(id), row.bytes(record));
    if (recent_ && view.job.outcome && view.job.since < filter_.ended_since) return;
    bytes_ += row.bytes(record).size();
    ++taken_;
    take_(view);
  }

  Database& database_;
  const api::ListJobs& filter_;
  const TakeJob& take_;
  size_t limit_;
  JobId position_;  ///< Every id up to this one is dealt with.
  JobId end_;
  std::optional<RecentJobs> recent_;
  size_t stride_ = first_stride;
  size_t examined_ = 0;
  size_t bytes_ = 0;
  size_t taken_ = 0;
  std::optional<JobId> next_;
};

std::optional<JobId> scan_by_ids(Database& database, const api::ListJobs& filter,
                                 const TakeJob& take) {
  size_t taken = 0;
  size_t bytes = 0;
  JobId position = filter.after;
  for (const auto id : std::set<JobId>{filter.ids.begin(), filter.ids.end()}) {
    if (id <= position) continue;
    if (taken == limits::page_entries || bytes >= page_record_bytes) return position;
    position = id;
    auto row = database.query("SELECT record FROM jobs WHERE id = ?", id);
    if (!row.next()) continue;
    bytes += row.bytes(0).size();
    ++taken;
    auto view = view_in(database, id, row.bytes(0));
    take(view);
  }
  return std::nullopt;
}

/// The first name after all that start with `prefix`. No name starts with the highest byte.
std::string end_of(std::string_view prefix) {
  std::string end{prefix.substr(0, prefix.find_last_not_of('\xff') + 1)};
  if (end.empty()) return "\xff";
  ++end.back();
  return end;
}

}  // namespace

std::optional<JobId> scan_jobs(Database& database, const api::ListJobs& filter,
                               const TakeJob& take) {
  if (!filter.ids.empty()) return scan_by_ids(database, filter, take);
  return JobScan{database, filter, take}.run();
}

api::EventPage list_events(Database& database, JobId job, uint64_t after) {
  api::EventPage page;
  size_t bytes = 0;
  auto rows = database.query(
      "SELECT sequence, record FROM events INDEXED BY events_by_job"
      " WHERE job = ? AND sequence > ? ORDER BY sequence LIMIT ?",
      job, after, limits::page_entries + 1);
  while (rows.next()) {
    if (page.events.size() == limits::page_entries || bytes >= page_record_bytes) {
      page.next = page.events.back().sequence;
      break;
    }
    bytes += rows.bytes(1).size();
    auto& event = page.events.emplace_back(
        decode_stored<JobEvent>(database, rows.bytes(1), "an event of job", job));
    event.sequence = rows.number(0);
    event.job = job;
  }
  return page;
}

std::vector<Job> list_unfinished(Database& database, JobId after, size_t limit) {
  std::vector<Job> jobs;
  jobs.reserve(limit);
  auto rows = database.query(
      "SELECT id, record FROM jobs INDEXED BY unfinished"
      " WHERE ended = 0 AND id > ? ORDER BY id LIMIT ?",
      after, limit);
  while (rows.next()) jobs.push_back(decode_job(database, rows.number(0), rows.bytes(1)));
  return jobs;
}

std::vector<NodeRecord> list_nodes(Database& database) {
  std::vector<NodeRecord> nodes;
  for (auto rows = database.query("SELECT record FROM nodes ORDER BY name"); rows.next();) {
    nodes.push_back(
        decode_stored<NodeRecord>(database, rows.bytes(0), "the node in row", nodes.size() + 1));
  }
  return nodes;
}

std::map<std::string, std::string> list_documents(Database& database, std::string_view prefix) {
  std::map<std::string, std::string> documents;
  const auto end = end_of(prefix);
  auto rows =
      database.query("SELECT name, bytes FROM documents WHERE name >= ? AND name < ?", prefix, end);
  while (rows.next()) documents.emplace(rows.bytes(0), rows.bytes(1));
  return documents;
}

void save_document(Database& database, std::string_view name, std::string_view bytes) {
  database.run("INSERT INTO documents VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET bytes = ?2",
               name, bytes);
}

}  // namespace troupe::sql
