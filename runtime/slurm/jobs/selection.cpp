#include "runtime/slurm/jobs/selection.hpp"

#include <unistd.h>

#include "config/host_list.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/partitions.hpp"
#include "runtime/client/errors.hpp"
#include "runtime/slurm/common/format.hpp"
#include "runtime/slurm/jobs/indices.hpp"

namespace troupe::slurm::jobs {
namespace {

template <class Items, class Fits>
bool is_empty_or_any(const Items& items, const Fits& fits) {
  return items.empty() || std::ranges::any_of(items, fits);
}

std::optional<std::string> only_one_of(const cli::Words& words) {
  return words.size() == 1 ? std::optional{words.front()} : std::nullopt;
}

/// Turns records, in the order of their ids, into the rows that the selection admits.
class RowMaker {
 public:
  RowMaker(const Selection& selection, const TakeRow& take) : selection_{selection}, take_{take} {}

  /// Makes no row for these jobs or elements.
  void leave_out(const RangeSet& ids) { done_.add(ids); }

  void add(api::JobView&& view) {
    if (array_ && view.job.payload_id() != array_->job.id) finish_array();
    if (view.job.array) {
      array_ = std::move(view);
    } else if (!done_.contains(view.job.id)) {
      done_.add(view.job.id);
      offer(JobRow::of(std::move(view)));
    }
  }

  /// Folded rows come last, less the elements that have started since the array was read.
  void finish_array() {
    if (!array_) return;
    for (const auto& row : folded_rows(*array_, done_)) offer(row);
    array_.reset();
  }

 private:
  void offer(const JobRow& row) const {
    if (row.outcome() != nullptr && !selection_.ended_since) return;
    // Records do not say when elements were withdrawn, so they count as long as their array does.
    const auto& job = row.is_folded ? array_.value().job : row.job();
    if (job.outcome && job.since < selection_.ended_since) return;
    if (selection_.admits(row)) take_(row);
  }

  const Selection& selection_;
  const TakeRow& take_;
  std::optional<api::JobView> array_;
  RangeSet done_;
};

void list_into(RowMaker& maker, client::Client& client, const api::ListJobs& request) {
  client.each_page(request, [&](api::JobPage& page) {
    for (auto& view : page.jobs) maker.add(std::move(view));
  });
  maker.finish_array();
}

RangeSet elements_in(const Job& array) {
  return {{{array.id + 1, array.id + 1 + array.spec.array.value().size()}}};
}

/// Each job and element is taken once, however often it is named.
void each_chosen_row(client::Client& client, const Selection& selection, const TakeRow& take) {
  auto choices = selection.jobs;
  std::ranges::stable_sort(choices, {}, &JobChoice::job);
  RangeSet done;
  for (const auto& choice : choices) {
    auto view = find_job(client, choice.job);
    if (!view || (choice.indices && !view->job.array)) continue;
    const auto id = view->job.id;
    const bool is_array = view->job.array.has_value();
    const auto all = is_array ? elements_in(view->job) : RangeSet::of(id);
    auto wanted =
        choice.indices ? elements_among(id, view->job.spec.array.value(), *choice.indices) : all;
    wanted.remove(intersection(wanted, done));
    if (wanted.empty()) continue;
    done.add(wanted);

    RowMaker maker{selection, take};
    maker.leave_out(difference(all, wanted));
    maker.add(std::move(*view));
    if (!is_array) continue;
    list_into(maker, client,
              {.elements_of = id,
               .after = wanted.runs.front().begin - 1,
               .ended_since = selection.ended_since});
  }
}

uint64_t unfinished_in(const ArrayTally& tally) {
  using enum JobState;
  return tally.count(pending) + tally.count(starting) + tally.count(running) +
         tally.count(stopping);
}

}  // namespace

void Selection::add_caller() { users.push_back(std::to_string(::getuid())); }

void Selection::add_nodes(const std::string& list) {
  std::ranges::move(config::expand_host_list(list), std::back_inserter(nodes));
  std::ranges::sort(nodes);
}

bool Selection::admits(const JobRow& row) const {
  const auto& job = row.job();
  const auto& policies = row.policies();
  const auto is_owner = [&](const std::string& user) {
    return user == job.owner.name || parse_number<uint32_t>(user) == job.owner.uid;
  };
  const auto is_partition = [&](const std::string& name) {
    return std::ranges::count(comma_list(cli::shown_partition(policies)), name) > 0;
  };
  const auto is_like = [](const std::string& own) {
    return [&own](const std::string& name) { return same_letters(name, own); };
  };
  const auto is_listed = [&](const Share& share) {
    return std::ranges::binary_search(nodes, share.node);
  };
  return is_empty_or_any(users, is_owner) && is_empty_or_any(partitions, is_partition) &&
         is_empty_or_any(names, [&](auto& name) { return name == job.spec.name; }) &&
         is_empty_or_any(accounts, is_like(policies.account)) &&
         is_empty_or_any(qos, is_like(policies.qos)) &&
         is_empty_or_any(reservations, is_like(policies.reservation)) &&
         is_empty_or_any(licenses,
                         [&](auto& name) { return row.demand().licenses.contains(name); }) &&
         is_empty_or_any(states, [&](State state) { return state == row.state(); }) &&
         (nodes.empty() ||
          (row.attempt != nullptr && std::ranges::any_of(row.attempt->shares, is_listed)));
}

bool Selection::asks_for(const JobRow& row, std::string_view step) const {
  const auto is_whole = [](const JobChoice& choice) { return choice.step.empty(); };
  return std::ranges::all_of(jobs, is_whole) || std::ranges::any_of(jobs, [&](const auto& choice) {
           return (is_whole(choice) || choice.step == step) && choice.names(row);
         });
}

void each_row(client::Client& client, const Selection& selection, const TakeRow& take) {
  if (!selection.jobs.empty()) return each_chosen_row(client, selection, take);
  RowMaker maker{selection, take};
  list_into(maker, client,
            {.user = only_one_of(selection.users),
             .name = only_one_of(selection.names),
             .elements_too = true,
             .ended_since = selection.ended_since});
}

std::vector<JobRow> rows_of(client::Client& client, const Selection& selection) {
  std::vector<JobRow> rows;
  each_row(client, selection, [&](const JobRow& row) { rows.push_back(row); });
  return rows;
}

std::optional<api::JobView> find_job(client::Client& client, const JobRef& job) {
  try {
    return client.call(api::ShowJob{job});
  } catch (const client::Refused& refusal) {
    if (refusal.kind != RefusalKind::not_found) throw;
    return std::nullopt;
  }
}

std::vector<JobRef> targets_for(client::Client& client, const std::vector<JobRow>& rows) {
  std::map<JobId, RangeSet> families;
  for (const auto& row : rows)
    families[row.job().payload_id()].add(row.is_folded ? row.elements : RangeSet::of(row.id()));
  std::vector<JobRef> targets;
  for (const auto& [id, members] : families) {
    const auto array = members.contains(id) ? std::nullopt : find_job(client, {id});
    if (!array || !array->tally) {
      targets.push_back({id});
      continue;
    }
    // Members may have ended since they were listed, so a count alone could hide a stranger.
    const auto is_member = [&members = members](const JobRow& row) {
      return row.is_folded ? difference(row.elements, members).empty() : members.contains(row.id());
    };
    if (members.size() >= unfinished_in(*array->tally) &&
        std::ranges::all_of(rows_of(client, {.jobs = {{.job = {id}}}}), is_member)) {
      targets.push_back({id});
      continue;
    }
    for (const auto& run : members.runs) {
      for (auto element = run.begin; element < run.end; ++element)
        targets.push_back({id, array->job.spec.array.value().index_of(id, element)});
    }
  }
  return targets;
}

}  // namespace troupe::slurm::jobs
