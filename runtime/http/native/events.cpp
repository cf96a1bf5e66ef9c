// The events of all jobs and nodes, by the page and as server-sent events.

#include "config/values.hpp"
#include "protocol/records/text.hpp"
#include "runtime/client/deadline.hpp"
#include "runtime/http/native/operation.hpp"

namespace troupe::http {
namespace {

constexpr const char* event_stream_type = "text/event-stream";
/// Well within the minute after which proxies tend to close a silent connection.
constexpr Duration keep_alive_interval = std::chrono::seconds{15};

struct EventJob {
  std::string id;
  std::string name;
  std::string user;
  std::optional<JobState> state;  ///< Only where the job or an attempt has ended.
  std::optional<int> exit_code;
  TROUPE_RECORD(EventJob, id, name, user, state, exit_code)
};

/// The fields of `troupe events`, and either the job or the node.
struct ClusterEvent {
  uint64_t sequence = 0;
  Instant at;
  std::string kind;
  std::string detail;
  std::optional<EventJob> job;
  std::optional<NodeEvent> node;
  TROUPE_RECORD(ClusterEvent, sequence, at, kind, detail, job, node)
};

struct ClusterEventList {
  std::vector<ClusterEvent> events;
  uint64_t next = 0;
  TROUPE_RECORD(ClusterEventList, events, next)
};

const Outcome* outcome_in(const event::Any& what) {
  if (const auto* ended = std::get_if<event::Ended>(&what)) return &ended->outcome;
  const auto* ended = std::get_if<event::AttemptEnded>(&what);
  return ended != nullptr ? &ended->outcome : nullptr;
}

ClusterEvent cluster_event(const FeedEntry& entry) {
  if (const auto* node = std::get_if<NodeEvent>(&entry.what)) {
    return {entry.sequence, node->at, "node_changed", node->detail, std::nullopt, *node};
  }
  const auto& named = std::get<NamedEvent>(entry.what);
  const auto& what = named.event.what;
  EventJob job{to_text(named.job), named.name, named.owner.name};
  if (const auto* outcome = outcome_in(what)) {
    job.state = outcome->state;
    job.exit_code = exit_code(*outcome);
  }
  return {entry.sequence, named.event.at, troupe::kind_of(what), describe(what), std::move(job)};
}

/// As events name it: an element by its array and index, even if it was asked for by its own id.
std::optional<JobRef> job_to_follow(Exchange& exchange, const Input& input) {
  const auto job = input.read("job", parse_job);
  if (!job) return std::nullopt;
  return exchange.call(api::ShowJob{*job}).job.ref();
}

/// A place among the events, and which of them are wanted.
class Feed {
 public:
  Feed(Exchange& exchange, const Input& input, std::optional<uint64_t> after)
      : exchange_{exchange},
        user_{input.text("user")},
        job_{job_to_follow(exchange, input)},
        limit_{input.limit()},
        // Asking for no entries refuses a place beyond the end.
        present_{exchange.call(api::FollowEvents{after, 0}).read_to},
        read_to_{after.value_or(present_)} {}

  uint64_t read_to() const { return read_to_; }
  /// Whether some of the events that there were at its start are yet to be looked at.
  bool is_behind() const { return read_to_ < present_; }

  /// Returns once there are some, or at the deadline.
  std::vector<ClusterEvent> next(client::Deadline deadline) {
    std::vector<ClusterEvent> events;
    const uint32_t entries = user_ || job_ ? limits::page_entries : limit_;
    do {
      const auto page = exchange_.call(api::FollowEvents{read_to_, entries, deadline.remaining()});
      for (const auto& entry : page.entries) {
        if (events.size() == limit_) return events;
        if (wants(entry)) events.push_back(cluster_event(entry));
        read_to_ = entry.sequence;
      }
      // The mark that a restore leaves has a number, but is no entry.
      read_to_ = page.read_to;
    } while (events.empty() && !deadline.has_passed());
    return events;
  }

 private:
  bool wants(const FeedEntry& entry) const {
    const auto* named = std::get_if<NamedEvent>(&entry.what);
    if (named == nullptr) return !user_ && !job_;
    const bool is_of_job = !job_ || named->job == *job_ || JobRef{named->job.id} == *job_;
    const auto& owner = named->owner;
    return is_of_job && (!user_ || owner.name == *user_ || std::to_string(owner.uid) == *user_);
  }

  Exchange& exchange_;
  std::optional<std::string> user_;
  std::optional<JobRef> job_;
  uint32_t limit_;
  uint64_t present_;
  uint64_t read_to_;
};

ClusterEventList list_events(Exchange& exchange, const Input& input) {
  const client::Deadline deadline{input.duration("wait").value_or(Duration::zero())};
  Feed feed{exchange, input, input.count("after", 0, INT64_MAX).value_or(0)};
  auto events = feed.next(deadline);
  while (events.empty() && feed.is_behind()) events = feed.next(deadline);
  return {std::move(events), feed.read_to()};
}

/// JSON has line breaks only between its values.
std::string on_one_line(const std::string& json) {
  std::string line;
  bool is_indent = false;
  for (const char c : json) {
    is_indent = c == '\n' || (is_indent && c == ' ');
    if (!is_indent) line += c;
  }
  return line;
}

/// A browser that reconnects repeats its first URL, so the header counts for more.
std::optional<uint64_t> last_event_seen(const Request& request, const Input& input) {
  const auto header = request.headers.find("last-event-id");
  if (header == request.headers.end() || header->second.empty()) {
    return input.count("after", 0, INT64_MAX);
  }
  if (const auto sequence = parse_number<uint64_t>(header->second)) return sequence;
  config::fail_expecting("an event's id as Last-Event-ID", header->second);
}

std::string id_line(uint64_t sequence) { return "id: " + std::to_string(sequence) + '\n'; }

void stream_events(Exchange& exchange, const Input& input) {
  Feed feed{exchange, input, last_event_seen(exchange.request(), input)};
  // With this id, even a client that has seen no event yet can resume and miss none.
  exchange.begin_stream({.body = id_line(feed.read_to()) + '\n',
                         .content_type = event_stream_type,
                         .headers = {{"X-Accel-Buffering", "no"}}});
  for (;;) {
    std::string text;
    for (const auto& event : feed.next(client::Deadline{keep_alive_interval})) {
      text.append(id_line(event.sequence)).append("data: ");
      text.append(on_one_line(to_json(event))).append("\n\n");
    }
    exchange.write(text.empty() ? ": keep-alive\n\n" : text);
  }
}

}  // namespace

Operations event_operations() {
  using enum Parameter::Takes;
  const Parameter user{"user", value, "only the events of this user's jobs"};
  const Parameter job{"job", value, "only those of this job, or of this array and its elements"};
  return {
      answering({.id = "list_events",
                 .method = "GET",
                 .path = "/events",
                 .summary = "List the events of all jobs and nodes",
                 .query = {{"after", count, "`next` of the page before; default 0"},
                           {"wait", value, "how long to wait if there are none, like 30s"},
                           limit_parameter(),
                           user,
                           job}},
                list_events),
      {{.id = "stream_events",
        .method = "GET",
        .path = "/events/stream",
        .summary = "Follow the events of all jobs and nodes",
        .query = {{"after", count, "the last event seen; default: the latest"}, user, job},
        .headers = {{"Last-Event-ID", value, "in place of `after`"}}},
       stream_events,
       event_stream_type,
       shape_of<ClusterEvent>()},
  };
}

}  // namespace troupe::http
