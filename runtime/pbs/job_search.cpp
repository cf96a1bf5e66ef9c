#include "runtime/pbs/job_search.hpp"

#include <algorithm>

#include "config/pbs/attributes.hpp"
#include "config/scan.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/partitions.hpp"
#include "runtime/cli/views/clock.hpp"

namespace troupe::pbs {
namespace {

/// How far back a listing of finished jobs goes, as by default in PBS. Ids are found for ever.
constexpr std::chrono::days history{14};

bool has_begun(const api::JobView& array) {
  const auto& job = array.job;
  if (!array.tally) return job.state != JobState::pending;
  return array.tally->count(JobState::pending) + job.array->withdrawn.size() <
         job.spec.array->size();
}

char state_letter(const api::JobView& view) {
  const auto& job = view.job;
  if (job.outcome) return 'F';
  if (job.array && has_begun(view) && !job.held) return 'B';
  if (!job.array && job.state != JobState::pending)
    return job.state == JobState::stopping ? 'E' : 'R';
  if (job.held || job.awaits_dependencies) return 'H';
  return job.not_before ? 'W' : 'Q';
}

void take_subjob(const api::JobView& subjob, const Job& array, const TakeJob& take) {
  take({subjob, subjob.job.outcome && !array.outcome ? 'X' : state_letter(subjob)});
}

/// Those that have not started have no record, and wait for what their array waits for.
void each_subjob(client::Client& client, const api::JobView& view,
                 const std::optional<ArraySpec>& only, const TakeJob& take) {
  const auto& array = view.job;
  const auto is_wanted = [&](JobId id) {
    return !only || only->element_id(0, array.spec.array->index_of(array.id, id));
  };
  JobId next = array.id + 1;
  const auto take_unborn_before = [&](JobId end) {
    for (; next < end; ++next) {
      if (is_wanted(next)) take_subjob({element_of(array, next), view.wait}, array, take);
    }
  };
  client.each_page(api::ListJobs{.ended_too = true, .elements_of = array.id},
                   [&](const api::JobPage& page) {
                     for (const auto& subjob : page.jobs) {
                       take_unborn_before(subjob.job.id);
                       if (is_wanted(next++)) take_subjob(subjob, array, take);
                     }
                   });
  take_unborn_before(array.id + 1 + array.spec.array->size());
}

bool is_owned_by_one_of(const Job& job, const Words& users) {
  return users.empty() || std::ranges::any_of(users, [&](const std::string& user) {
           return config::cut(user, '@').first == job.owner.name;
         });
}

void take_in_scope(client::Client& client, const api::JobView& view, const Scope& scope,
                   const TakeJob& take) {
  const bool is_array = view.job.array.has_value();
  if (!is_owned_by_one_of(view.job, scope.users)) return;
  if (!scope.arrays_only || (is_array && !scope.subjobs_too)) take({view, state_letter(view)});
  if (is_array && scope.subjobs_too) each_subjob(client, view, std::nullopt, take);
}

api::JobView look_up(client::Client& client, const JobRef& job, const std::string& id) {
  try {
    return client.call(api::ShowJob{job});
  } catch (const client::Refused& refusal) {
    if (refusal.kind != RefusalKind::not_found) throw;
    throw Failure{error::unknown_job, id};
  }
}

}  // namespace

bool is_in_queue(const Job& job, const std::string& queue) {
  return std::ranges::count(comma_list(cli::shown_partition(job.spec.policies)), queue) > 0;
}

void each_job(client::Client& client, const Scope& scope, const TakeJob& take) {
  api::ListJobs query;
  if (scope.finished_too) query.ended_since = wall_clock() - history;
  if (scope.users.size() == 1) query.user = config::cut(scope.users.front(), '@').first;
  client.each_page(query, [&](const api::JobPage& page) {
    for (const auto& view : page.jobs) take_in_scope(client, view, scope, take);
  });
}

void each_named_job(client::Client& client, const std::string& operand, const Scope& scope,
                    const TakeJob& take) {
  const auto named = jobs_named(operand);
  const auto id =
      operand.substr(0, operand.find_first_of(".@")) + '.' + std::string{config::pbs::server_name};
  const auto view = look_up(client, {named.id}, id);
  if (named.is_array && !view.job.array) throw Failure{error::unknown_job, id};
  if (view.job.outcome && !scope.finished_too) throw Failure{error::finished, id};
  if (!named.subjobs) return take_in_scope(client, view, scope, take);
  if (!is_owned_by_one_of(view.job, scope.users)) return;
  if (named.subjobs->size() == 1) {
    const JobRef subjob{named.id, named.subjobs->ranges.front().first};
    return take_subjob(look_up(client, subjob, id), view.job, take);
  }
  bool is_found = false;
  each_subjob(client, view, named.subjobs, [&](const FoundJob& subjob) {
    is_found = true;
    take(subjob);
  });
  if (!is_found) throw Failure{error::unknown_job, id};
}

}  // namespace troupe::pbs
