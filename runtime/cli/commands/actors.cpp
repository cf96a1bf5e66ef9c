#include "protocol/records/text.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/table.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli {
namespace {

struct ActorView : ActorSummary {
  bool answered = false;
  std::string last_failure;
  std::vector<ArmedDeadline> deadlines;
  std::vector<std::string> last_messages;
  TROUPE_RECORD(ActorView, path, kind, state, mailbox, processed, restarts, status, answered,
                last_failure, deadlines, last_messages)
};

std::string status_text(const StatusFields& status) {
  const Overloaded text_of{[](int64_t number) { return std::to_string(number); },
                           [](const std::string& text) { return text; }};
  std::vector<std::string> parts;
  for (const auto& [name, value] : status) parts.push_back(name + '=' + std::visit(text_of, value));
  return join(parts, " ");
}

std::string table_of(const std::vector<ActorSummary>& actors) {
  Table table{{"PATH", "KIND", "STATE", "MAILBOX", "PROCESSED", "RESTARTS", "STATUS"}};
  for (const auto& actor : actors) {
    table.add({actor.path, actor.kind, actor.state, std::to_string(actor.mailbox),
               std::to_string(actor.processed), std::to_string(actor.restarts),
               status_text(actor.status)});
  }
  return table.text();
}

std::string page_of(const ActorView& actor) {
  Table facts;
  facts.add_fact("Actor", actor.path);
  facts.add_fact("Kind", actor.kind);
  facts.add_fact("State", actor.state);
  facts.add_fact("Status", status_text(actor.status));
  facts.add_fact("Mailbox", std::to_string(actor.mailbox));
  facts.add_fact("Processed", std::to_string(actor.processed));
  facts.add_fact("Restarts", std::to_string(actor.restarts));
  facts.add_fact("Last failure", actor.last_failure);
  if (!actor.answered) facts.add_fact("Answered", "no: it is busy, stuck or restarting");
  for (const auto& deadline : actor.deadlines) {
    facts.add_fact("Deadline", deadline.name + " in " + to_text(deadline.remaining));
  }
  facts.add_fact("Last messages", join(actor.last_messages, ", "));
  return facts.text();
}

}  // namespace

int commands::actors(const Invocation& call) {
  api::ListActors query;
  bool json = false;
  Grammar{call}
      .option("--kind", "KIND", query.kind, "Only this kind, such as job, scheduler or executor")
      .option("--node", "NAME", query.node, "Those of this node")
      .json(json)
      .parse();

  std::vector<ActorSummary> actors;
  client::Client{}.each_page(query, [&](const api::ActorPage& page) {
    actors.insert(actors.end(), page.actors.begin(), page.actors.end());
  });
  json ? print_json(actors) : print(table_of(actors));
  return 0;
}

int commands::actor_show(const Invocation& call) {
  std::string path;
  bool json = false;
  Grammar{call}.operand("PATH", path, "As `troupe actors` lists it").json(json).parse();

  const auto detail = client::Client{}.call(api::ShowActor{path});
  const ActorView actor{detail.summary, detail.answered, detail.last_failure, detail.deadlines,
                        detail.last_messages};
  json ? print_json(actor) : print(page_of(actor));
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
