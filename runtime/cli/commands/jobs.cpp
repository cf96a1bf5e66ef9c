#include <algorithm>

#include "protocol/records/text.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/job_text.hpp"
#include "runtime/cli/views/job_view.hpp"
#include "runtime/client/reading_ahead.hpp"

namespace troupe::cli {
namespace {

JobState state_named(const std::string& word) {
  if (const auto state = enum_named<JobState>(word)) return *state;
  const auto& names = names_of<JobState>;
  throw UsageError{"'" + word + "' is not one of the states " +
                   join({names.begin(), names.end()}, ", ")};
}

Job array_named(client::Client& client, const std::string& id) {
  auto job = client.call(api::ShowJob{job_named(id)}).job;
  if (job.array) return job;
  throw std::runtime_error{"job " + id + " is not an array; try `troupe show " + id + '`'};
}

/// An element is only listed once it has a record of its own.
void mention_unlisted(const ArrayProgress& array) {
  const auto count = array.unstarted.size() + array.withdrawn.size();
  if (count > 0) say("not listed: " + counted(count, "element") + " that never started");
}

void print_as_json(client::Client& client, const api::ListJobs& query) {
  const auto each_summary = [&](const auto& add) {
    client::each_page_ahead(client, query, [&](const api::JobPage& page) {
      for (const auto& view : page.jobs) add(summary_of(view));
    });
  };
  print(to_json_list(each_summary) + '\n');
}

void print_as_table(client::Client& client, api::ListJobs query) {
  query.as_lines = true;
  auto table = job_table();
  client::each_page_ahead(client, query, [&](const api::JobPage& page) {
    const auto at = wall_clock();
    for (const auto& line : page.lines) table.add(job_row(line, at));
    for (const auto& view : page.jobs) table.add(job_row(view.line(), at));
  });
  print(table.text());
}

}  // namespace

int commands::jobs(const Invocation& call) {
  api::ListJobs query;
  std::vector<std::string> states;
  std::optional<std::string> array_id;
  bool json = false;
  Grammar{call}
      .flag("-a,--all", query.ended_too, "Ended jobs too")
      .option("-u,--user", "NAME", query.user, "Only this user's")
      .option("-n,--name", "NAME", query.name, "Only those with this name")
      .list("-s,--state", "STATE,...", states, "Only those in these states, final ones too")
      .option("--node", "NAME", query.node, "Instead, the jobs and elements on this node now")
      .option("--array", "ID", array_id, "Instead, the elements of this array, ended ones too")
      .json(json)
      .note("An array is one entry. TIME is how long a job has run, or has been waiting.")
      .parse();
  for (const auto& word : states) query.states.push_back(state_named(word));
  query.ended_too = query.ended_too || array_id || std::ranges::any_of(query.states, is_final);

  client::Client client;
  Job array;
  if (array_id) {
    array = array_named(client, *array_id);
    query.elements_of = array.id;
  }
  json ? print_as_json(client, query) : print_as_table(client, query);
  if (array.array && !json) mention_unlisted(*array.array);
  return 0;
}

}  // namespace troupe::cli
