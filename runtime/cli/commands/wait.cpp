#include "runtime/cli/commands.hpp"
#include "runtime/cli/following.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/job_text.hpp"
#include "runtime/cli/views/job_view.hpp"

namespace troupe::cli {
namespace {

using namespace std::chrono_literals;

api::JobView await_end(client::Client& client, JobRef job, StatusLine& status,
                       const std::string& position) {
  const Duration patience = status.is_visible() ? 250ms : 3s;
  for (;;) {
    auto view = client.call(api::AwaitJob{.job = job, .patience = patience});
    if (view.job.outcome) return view;
    if (status.is_visible()) {
      status.show(position + job_progress(client.call(api::ShowJob{job}), wall_clock()));
    }
  }
}

std::string position_text(size_t index, size_t count) {
  return count == 1 ? "" : '[' + std::to_string(index + 1) + '/' + std::to_string(count) + "] ";
}

}  // namespace

int commands::wait(const Invocation& call) {
  std::vector<std::string> ids;
  bool json = false;
  Grammar{call}
      .operands("ID", ids, "Jobs, arrays or elements")
      .json(json)
      .note("Exits with 0 if all succeeded, else with the code of the first that did not.")
      .parse();
  const auto jobs = jobs_named(ids);

  StatusLine status;
  client::Client client;
  ride_out_restarts(client, status);
  // A mistyped id should not come to light only after the jobs before it have ended.
  for (size_t i = 1; i < jobs.size(); ++i) client.call(api::AwaitJob{jobs[i]});

  int first_code = 0;
  std::vector<JobSummary> ended;
  for (size_t i = 0; i < jobs.size(); ++i) {
    const auto view = await_end(client, jobs[i], status, position_text(i, jobs.size()));
    status.clear();
    ended.push_back(summary_of(view));
    const int code = ended.back().exit_code.value_or(1);
    if (code != 0) say(job_sentence(view));
    if (first_code == 0) first_code = code;
  }
  if (json) print_json(ended);
  return first_code;
}

}  // namespace troupe::cli
