#include "runtime/cli/commands.hpp"
#include "runtime/cli/following.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output_follower.hpp"
#include "runtime/cli/views/history_view.hpp"
#include "runtime/cli/views/job_text.hpp"

namespace troupe::cli {
namespace {

void refuse_array(const Job& job) {
  if (!job.spec.array) return;
  const JobRef first{job.id, job.spec.array->ranges.front().first};
  throw std::runtime_error{"job " + to_text(job.ref()) +
                           " is an array, and each element has its own output; name one, as in "
                           "`troupe logs " +
                           to_text(first) + '`'};
}

/// Prints all that there is for now, and tells whether there was any.
template <class Cursor>
bool catch_up(client::Client& client, const Job& job, Cursor& cursor) {
  for (bool flowed = false;; flowed = true) {
    const auto bytes = cursor.peek(client, job);
    if (bytes.empty()) return flowed;
    print(bytes);
    cursor.advance(bytes.size());
  }
}

/// Leaves `view` as the job has ended.
void follow_to_end(client::Client& client, api::JobView& view, OutputFollower& output) {
  for (Pace pace;;) {
    const bool flowed = catch_up(client, view.job, output);
    if (view.job.outcome && !output.is_held_up()) return;
    view = client.call(api::AwaitJob{.job = view.job.ref(), .patience = pace.next(flowed)});
  }
}

}  // namespace

int commands::logs(const Invocation& call) {
  std::string id;
  bool follow = false;
  bool errors = false;
  Grammar{call}
      .operand("ID", id, "A job, or an element of an array")
      .flag("-f,--follow", follow, "Go on printing until the job ends")
      .flag("--stderr", errors, "Print its standard error instead")
      .note("Unless the job sent them to separate files, both streams are in one.")
      .parse();
  const auto job = job_named(id);

  StatusLine status;
  client::Client client;
  if (follow) ride_out_restarts(client, status);
  auto view = client.call(api::ShowJob{job});
  refuse_array(view.job);
  const auto stream = errors ? OutputStream::err : OutputStream::out;
  const auto attempt = last_started_attempt(view.job);
  bool has_gaps = false;
  if (follow) {
    OutputFollower output{stream, attempt, status};
    follow_to_end(client, view, output);
    has_gaps = output.has_gaps();
  } else {
    client::OutputCursor cursor{stream, attempt, client::Reader::looks, say};
    catch_up(client, view.job, cursor);
    has_gaps = cursor.has_gaps();
  }
  if (last_started_attempt(view.job) == 0) say("there is no output, as " + job_sentence(view));
  return has_gaps ? 1 : 0;
}

}  // namespace troupe::cli
