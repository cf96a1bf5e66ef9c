#include "runtime/cli/clearance.hpp"

#include <thread>

#include "runtime/cli/output.hpp"
#include "runtime/cli/views/job_text.hpp"

namespace troupe::cli {
namespace {

using namespace std::chrono_literals;

/// For jobs to end, beyond the time from TERM to KILL.
constexpr Duration cancel_margin = 5s;
constexpr uint32_t most_jobs_named = 10;

class Clearance {
 public:
  Clearance(client::Client& client, const api::DaemonInfo& daemon)
      : client_{client}, patience_{daemon.config.timeouts.kill + cancel_margin} {
    if (daemon.is_controller) return;
    node_ = daemon.node;
    client_.set_patience({.answer = 4s, .retries = 2s});
  }

  bool run() {
    try {
      // Waiting jobs would take the place of the cancelled ones, and be cancelled in turn.
      if (node_) client_.call(api::ActOnNode{*node_, node_command::Leave{}});
      const auto left = cancel_and_wait();
      for (const auto& view : left.jobs) say(job_sentence(view));
      if (left.next) say("more jobs have not ended");
      if (left.jobs.empty()) return true;
      say("not every job ended in time; the next `troupe up` goes on stopping them");
    } catch (const client::Refused& refusal) {
      if (refusal.kind != RefusalKind::unavailable) throw;
      explain_failure(refusal);
    } catch (const client::Unanswered& error) {
      explain_failure(error);
    }
    return false;
  }

 private:
  /// Returns some of the jobs that have not ended in time.
  api::JobPage cancel_and_wait() {
    client_.call(api::CancelAll{node_});
    const client::Deadline deadline{patience_};
    client::Deadline next_cancel{2s};
    for (unsigned looks = 0;; ++looks) {
      auto left = some_jobs();
      if (left.jobs.empty() || deadline.has_passed()) return left;
      // Again and again, since a job may submit another as it goes.
      if (next_cancel.has_passed()) {
        client_.call(api::CancelAll{node_});
        next_cancel = client::Deadline{2s};
      }
      std::this_thread::sleep_for(backoff(2ms, looks, 50ms));
    }
  }

  api::JobPage some_jobs() {
    for (api::ListJobs query{.limit = most_jobs_named, .node = node_};;) {
      auto page = client_.call(query);
      if (!page.jobs.empty() || !page.next) return page;
      query.after = *page.next;
    }
  }

  static void explain_failure(const std::exception& error) {
    say(std::string{"jobs may go on, since the controller could not be asked to cancel them: "} +
        error.what());
  }

  client::Client& client_;
  Duration patience_;
  std::optional<std::string> node_;  ///< Unset on a controller.
};

}  // namespace

bool clear_jobs(client::Client& client, const api::DaemonInfo& daemon) {
  if (!daemon.is_controller && !daemon.node) return true;
  const bool is_clear = Clearance{client, daemon}.run();
  client.set_patience({});
  return is_clear;
}

}  // namespace troupe::cli
