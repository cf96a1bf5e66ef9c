#include "runtime/store/engine/feed.hpp"

#include "runtime/store/engine/decoding.hpp"
#include "runtime/store/engine/lookup.hpp"

namespace troupe::sql {

void append_node_event(Database& database, const NodeEvent& event) {
  database.run("INSERT INTO events (job, ends, record) VALUES (0, 0, ?)", encode(event));
}

void skip_events_to(Database& database, uint64_t sequence, Instant now) {
  database.run("INSERT INTO events VALUES (?, 0, 0, ?)", sequence, encode(NodeEvent{.at = now}));
}

FeedPage read_feed(Database& database, uint64_t after, size_t limit) {
  FeedPage page{.read_to = after};
  std::map<JobId, NamedEvent> names;
  size_t bytes = 0;
  auto rows = database.query(
      "SELECT sequence, job, record FROM events WHERE sequence > ? ORDER BY sequence LIMIT ?",
      after, limit);
  while (bytes < limits::frame_bytes / 4 && rows.next()) {
    const auto sequence = page.read_to = rows.number(0);
    const auto id = rows.number(1);
    const auto record = rows.bytes(2);
    bytes += record.size();
    if (id == 0) {
      auto event = decode_stored<NodeEvent>(database, record, "event", sequence);
      if (!event.node.empty()) page.entries.push_back({sequence, std::move(event)});
      continue;
    }
    if (!names.contains(id)) {
      auto job = find_job(database, {id});
      names[id] = job ? NamedEvent{job->ref(), job->owner, job->spec.name} : NamedEvent{{id}};
    }
    auto named = names[id];
    bytes += named.name.size();
    named.event = decode_stored<JobEvent>(database, record, "an event of job", id);
    named.event.sequence = sequence;
    named.event.job = id;
    page.entries.push_back({sequence, std::move(named)});
  }
  return page;
}

}  // namespace troupe::sql
