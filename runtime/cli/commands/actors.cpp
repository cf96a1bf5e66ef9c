// The commands that look at actors: actors, and actor show, trace and crash.

#include <thread>

#include "config/values.hpp"
#include "protocol/records/searching.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/inside/actor_text.hpp"
#include "runtime/cli/interruption.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/read_word.hpp"
#include "runtime/cli/views/actor_view.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/table.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli {
namespace {

std::string table_of(const std::vector<ActorSummary>& actors) {
  Table table{
      {"PATH", "KIND", "STATE", "MAILBOX", "PROCESSED", "RATE", "BUSY", "RESTARTS", "STATUS"}};
  for (const auto& actor : actors) {
    auto cells = actor_cells(actor);
    cells.insert(cells.begin(), actor.path);
    table.add(cells);
  }
  return table.text();
}

ActorOrder order_named(const std::string& word) {
  if (const auto order = enum_named<ActorOrder>(word)) return *order;
  const auto& names = names_of<ActorOrder>;
  throw UsageError{"--sort takes one of " + join({names.begin(), names.end()}, ", ") + ", not '" +
                   word + "'"};
}

size_t count_in(const char* option, const std::optional<std::string>& word) {
  if (!word) return SIZE_MAX;
  const auto count = parse_number<size_t>(*word);
  if (count > 0) return *count;
  throw UsageError{option + (" takes a number from 1, not '" + *word + "'")};
}

/// Adds the first `most` of one daemon's actors.
void gather_actors(client::Client& client, api::ListActors query, size_t most,
                   std::vector<ActorSummary>& actors) {
  query.limit = static_cast<uint32_t>(std::min<size_t>(most, limits::page_entries));
  for (size_t count = 0; count < most;) {
    const auto page = client.call(query);
    actors.insert(actors.end(), page.actors.begin(), page.actors.end());
    count += page.actors.size();
    if (count < most && query.order != ActorOrder::path && page.matching > count) {
      say("a sorted list has only the first " + std::to_string(count) + " of a daemon's " +
          counted(page.matching, "actor"));
    }
    if (!page.next) return;
    query.after = *page.next;
  }
}

void gather_from_all(client::Client& client, api::ListActors query, size_t most,
                     std::vector<ActorSummary>& actors) {
  query.node = no_node;
  gather_actors(client, query, most, actors);
  for (const auto& node : client.call(api::ListNodes{}).nodes) {
    query.node = node.record.facts.name;
    const bool is_expected = node.record.has_joined && node.record.power == Power::on;
    if (node.liveness == Liveness::absent && !is_expected) continue;
    try {
      if (node.liveness != Liveness::responding) throw client::Refused{{.message = node.detail}};
      client::Client brief{client.home(), {.answer = std::chrono::seconds{3}, .retries = {}}};
      gather_actors(brief, query, most, actors);
    } catch (const std::runtime_error& error) {
      warn("node " + *query.node + " does not answer, and is left out: " + error.what());
    }
  }
}

/// Prints messages as they come: as lines, or as one JSON list, which it closes at the end.
class TracePrinter {
 public:
  explicit TracePrinter(bool json) : json_{json} { print(json_ ? "[" : trace_heading() + '\n'); }

  void add(const TracedMessage& message) {
    if (const auto gap = trace_gap(last_number, message)) say(*gap);
    print(json_ ? (count > 0 ? ",\n" : "\n") + to_json(message) : trace_line(message) + '\n');
    last_number = message.number;
    ++count;
  }
  void close() const { print(json_ ? "\n]\n" : ""); }

  uint64_t last_number = 0;
  size_t count = 0;

 private:
  bool json_;
};

}  // namespace

int commands::actors(const Invocation& call) {
  api::ListActors query;
  std::optional<std::string> containing;
  std::optional<std::string> sort;
  std::optional<std::string> limit;
  bool of_all = false;
  bool of_controller = false;
  bool json = false;
  Grammar{call}
      .option("--kind", "KIND", query.kind, "Only this kind, such as job, scheduler or executor")
      .option("--node", "NAME", query.node, "Those of this node")
      .flag("--controller", of_controller, "Those of the controller")
      .flag("-a,--all", of_all, "Those of the controller and of every node")
      .option("--parent", "PATH", query.parent, "Only the children of this actor")
      .option("--match", "TEXT", containing, "Only those with this in their path, kind or state")
      .flag("--faulty", query.only_troubled, "Only those that are faulty or overdue")
      .option("--sort", "COLUMN", sort, "By this column, the greatest number first")
      .option("--limit", "N", limit, "Only the first N")
      .json(json)
      .note("By default, the actors of the daemon that is asked. No actor is disturbed.")
      .parse();
  if (int{of_all} + int{of_controller} + int{query.node.has_value()} > 1) {
    throw UsageError{"give only one of --all, --controller and --node"};
  }
  if (of_controller) query.node = no_node;
  if (sort) query.order = order_named(*sort);
  query.containing = containing.value_or("");
  const auto most = count_in("--limit", limit);

  std::vector<ActorSummary> actors;
  client::Client client;
  (of_all ? gather_from_all : gather_actors)(client, query, most, actors);
  sort_actors(actors, query.order);
  actors.resize(std::min(actors.size(), most));
  json ? print_json(actors) : print(table_of(actors));
  return 0;
}

int commands::actor_show(const Invocation& call) {
  std::string path;
  bool json = false;
  Grammar{call}.operand("PATH", path, "As `troupe actors` lists it").json(json).parse();

  const auto detail = client::Client{}.call(api::ShowActor{path});
  const auto actor = actor_view(detail);
  json ? print_json(actor) : print(actor_page(detail, wall_clock()));
  return 0;
}

int commands::actor_trace(const Invocation& call) {
  std::string path;
  std::optional<std::string> count;
  std::optional<std::string> duration;
  bool json = false;
  Grammar{call}
      .operand("PATH", path, "As `troupe actors` lists it")
      .option("--count", "N", count, "Stop after so many messages")
      .option("--for", "DURATION", duration, "Stop after so long")
      .json(json)
      .note(
          "For administrators. It shows each message's type, never its content, and goes on "
          "until the actor ends or it is interrupted.")
      .parse();
  const auto most = count_in("--count", count);
  const client::Deadline end{duration ? read_word("--for", *duration, config::parse_duration)
                                      : limits::longest_duration};

  client::Client client;
  auto trace = client.call(api::TraceActor{path});
  const Interruption interruption;
  TracePrinter printer{json};
  try {
    for (;;) {
      trace.messages.resize(std::min(trace.messages.size(), most - printer.count));
      for (const auto& message : trace.messages) printer.add(message);
      if (printer.count == most || end.has_passed() || interruption.signal() != 0) break;
      std::this_thread::sleep_for(std::chrono::milliseconds{100});
      trace = client.call(api::TraceActor{path, printer.last_number});
    }
  } catch (const std::exception& error) {
    printer.close();
    const auto* refused = dynamic_cast<const client::Refused*>(&error);
    if (refused == nullptr || refused->kind != RefusalKind::not_found) throw;
    say("the actor has ended");
    return 0;
  }
  printer.close();
  return 0;
}

int commands::actor_crash(const Invocation& call) {
  std::string path;
  Grammar{call}
      .operand("PATH", path, "As `troupe actors` lists it")
      .note("For administrators. Its supervisor restarts it; no job is lost or run twice.")
      .parse();

  const auto done = client::Client{}.call(api::CrashActor{path});
  if (!done.note.empty()) say(done.note);
  return 0;
}

}  // namespace troupe::cli
