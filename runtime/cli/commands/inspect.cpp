// The commands that look at one job: show, why and events.

#include "runtime/cli/commands.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/history_view.hpp"
#include "runtime/cli/views/job_text.hpp"
#include "runtime/cli/views/job_view.hpp"
#include "runtime/client/client.hpp"

namespace troupe::cli {
namespace {

struct Question {
  JobRef job;
  bool json = false;
};

Question read_question(const Invocation& call) {
  std::string id;
  bool json = false;
  Grammar{call}.operand("ID", id, "A job like 12, or an element like 12_3").json(json).parse();
  return {job_named(id), json};
}

std::string text_of(const WhyView& why, Instant now) {
  Table facts;
  facts.add_fact("State", std::string{name_of(why.state)});
  if (why.reason) facts.add_fact("Reason", std::string{name_of(*why.reason)});
  facts.add_fact("Detail", why.detail);
  facts.add_fact("Since", local_text(why.since, now));
  if (why.deadline) facts.add_fact("Deadline", local_text(*why.deadline, now));
  if (why.expected_start) facts.add_fact("Expected start", local_text(*why.expected_start, now));
  return facts.text();
}

std::string text_of(const std::vector<EventView>& events) {
  Table table{{"TIME", "AFTER", "EVENT", "DETAIL"}};
  const EventView* previous = nullptr;
  for (const auto& event : events) {
    const auto gap = previous != nullptr ? '+' + to_text(elapsed(previous->at, event.at)) : "";
    table.add({local_text(event.at), gap, event.kind, event.detail});
    previous = &event;
  }
  return table.text();
}

}  // namespace

int commands::show(const Invocation& call) {
  const auto [job, json] = read_question(call);
  const auto view = client::Client{}.call(api::ShowJob{job});
  json ? print_json(details_of(view, wall_clock())) : print(job_page(view, wall_clock()));
  return 0;
}

int commands::why(const Invocation& call) {
  const auto [job, json] = read_question(call);
  const auto why = why_of(client::Client{}.call(api::ShowJob{job}));
  json ? print_json(why) : print(text_of(why, wall_clock()));
  return 0;
}

int commands::events(const Invocation& call) {
  const auto [job, json] = read_question(call);
  std::vector<EventView> events;
  client::Client{}.each_page(api::ListEvents{job}, [&](const api::EventPage& page) {
    for (const auto& event : page.events) events.push_back(event_view(event));
  });
  json ? print_json(events) : print(text_of(events));
  return 0;
}

}  // namespace troupe::cli
