// Load that the command line cannot make, for tests/bench/run. Every answer is checked.
//
//   bench_load submit CONNECTIONS FIRST COUNT CPUS SCRIPT
//     Pipelines COUNT jobs, whose argument counts up from FIRST, and prints the highest id.
//   bench_load poll CLIENTS SECONDS JOBS
//     Each client lists the queue of at least JOBS jobs and shows one, over and over. It prints the
//     number of answers.

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <future>
#include <set>

#include "protocol/records/frame.hpp"
#include "protocol/records/labels.hpp"
#include "runtime/client/connection.hpp"
#include "runtime/client/requests.hpp"
#include "runtime/posix/whereabouts.hpp"

namespace troupe::bench {
namespace {

using namespace std::literals;
using Words = std::vector<std::string>;

constexpr Duration patience = 60s;
constexpr size_t open_requests = 64;  ///< On each connection.

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error{otherwise};
}

template <class Answer>
Answer answer_in(api::Response response) {
  if (const auto* refusal = std::get_if<Refusal>(&response)) throw client::Refused{*refusal};
  require(std::holds_alternative<Answer>(response), "an answer is of the wrong kind");
  return std::get<Answer>(std::move(response));
}

/// The results of `work(0)` to `work(count - 1)`, each on a thread of its own.
template <class Work>
auto in_parallel(uint64_t count, Work work) {
  using Outcome = decltype(work(count));
  std::vector<std::future<Outcome>> threads(count);
  for (uint64_t i = 0; i < count; ++i) threads[i] = std::async(std::launch::async, work, i);
  std::vector<Outcome> outcomes(count);
  for (uint64_t i = 0; i < count; ++i) outcomes[i] = threads[i].get();
  return outcomes;
}

/// A connection with many submissions under way.
class Pipeline {
 public:
  void submit(const api::Request& request) {
    while (open_.size() >= open_requests) exchange();
    open_.insert(++last_request_);
    unsent_ += request_frame(last_request_, request);
  }

  std::vector<JobId> finish() {
    while (!open_.empty()) exchange();
    return std::move(accepted_);
  }

 private:
  void exchange() {
    const short events = unsent_.empty() ? POLLIN : POLLIN | POLLOUT;
    require(client::await_descriptor(connection_.descriptor(), events, client::Deadline{patience}),
            "the daemon has fallen silent");
    receive();
    take_answers();
    if (!unsent_.empty()) send();
  }

  void send() {
    const auto count =
        ::send(connection_.descriptor(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN) throw_errno("cannot send");
    if (count > 0) unsent_.erase(0, count);
  }

  void receive() {
    std::array<char, 16384> bytes;
    const auto count = ::recv(connection_.descriptor(), bytes.data(), bytes.size(), 0);
    require(count != 0, "the daemon has hung up");
    if (count < 0 && errno != EAGAIN) throw_errno("cannot receive");
    if (count > 0) received_.append(bytes.data(), count);
  }

  void take_answers() {
    std::string_view rest = received_;
    while (rest.size() >= FrameHeader::size) {
      const auto header = FrameHeader::parse(rest);
      if (rest.size() < FrameHeader::size + header.body_bytes) break;
      const auto body = rest.substr(FrameHeader::size, header.body_bytes);
      accepted_.push_back(answer_in<api::Accepted>(parse_response(body)).id);
      require(open_.erase(header.request_id) == 1, "an answer matches no open request");
      rest.remove_prefix(FrameHeader::size + header.body_bytes);
    }
    received_.erase(0, received_.size() - rest.size());
  }

  client::Connection connection_{home_to_call()};
  uint64_t last_request_ = 0;
  std::set<uint64_t> open_;
  std::string unsent_;
  std::string received_;
  std::vector<JobId> accepted_;
};

/// Like what `troupe submit --output /dev/null --cpus CPUS SCRIPT` sends.
api::Submit submission_of(const std::filesystem::path& script, int64_t cpus) {
  api::Submit submission;
  submission.spec.name = script.filename();
  submission.spec.demand.chunks = {{.each{.millicpus = cpus * millis_per_cpu}}};
  submission.spec.streams = {.folder = std::filesystem::current_path(), .output = "/dev/null"};
  submission.spec.labels = {{std::string{labels::submit_folder}, submission.spec.streams.folder},
                            {std::string{labels::submit_host}, own_host_name()},
                            {std::string{labels::script_path}, std::filesystem::absolute(script)}};
  submission.payload.script = read_file(script);
  submission.payload.tasks.resize(1);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    submission.payload.environment.append(*entry).push_back('\0');
  }
  return submission;
}

uint64_t submit(uint64_t connections, uint64_t first, uint64_t count, const api::Submit& model) {
  const auto shares = in_parallel(connections, [&](uint64_t connection) {
    Pipeline pipeline;
    api::Request request = model;
    auto& submission = std::get<api::Submit>(request);
    for (auto i = connection; i < count; i += connections) {
      submission.key = client::random_key();
      submission.payload.tasks.front().command = {std::to_string(first + i)};
      pipeline.submit(request);
    }
    return pipeline.finish();
  });
  std::vector<JobId> ids;
  for (const auto& share : shares) ids.insert(ids.end(), share.begin(), share.end());
  std::ranges::sort(ids);
  require(!ids.empty(), "no job was submitted");
  require(std::ranges::adjacent_find(ids) == ids.end(), "two jobs got the same id");
  return ids.back();
}

uint64_t poll_until(client::Deadline end, uint64_t least_jobs) {
  client::Connection connection{home_to_call()};
  uint64_t answers = 0;
  for (; !end.has_passed(); answers += 2) {
    const auto page = answer_in<api::JobPage>(connection.exchange(api::ListJobs{}, patience));
    require(!page.jobs.empty() && (page.next || page.jobs.size() >= least_jobs),
            "a listing lacks jobs");
    const auto id = page.jobs.front().job.id;
    const auto view = answer_in<api::JobView>(connection.exchange(api::ShowJob{{id}}, patience));
    require(view.job.id == id, "the wrong job is shown");
  }
  return answers;
}

uint64_t poll(uint64_t clients, Duration duration, uint64_t least_jobs) {
  const client::Deadline end{duration};
  uint64_t answers = 0;
  for (const auto each :
       in_parallel(clients, [&](uint64_t) { return poll_until(end, least_jobs); })) {
    answers += each;
  }
  return answers;
}

uint64_t run(const Words& words) {
  const auto number = [&](size_t index) { return std::stoll(words[index]); };
  if (words.size() == 6 && words[0] == "submit") {
    return submit(number(1), number(2), number(3), submission_of(words[5], number(4)));
  }
  require(words.size() == 4 && words[0] == "poll",
          "usage: submit CONNECTIONS FIRST COUNT CPUS SCRIPT, or poll CLIENTS SECONDS JOBS");
  return poll(number(1), std::chrono::seconds{number(2)}, number(3));
}

}  // namespace
}  // namespace troupe::bench

int main(int argc, char** argv) {
  try {
    std::puts(std::to_string(troupe::bench::run({argv + 1, argv + argc})).c_str());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench_load: %s\n", error.what());
    return 1;
  }
}
