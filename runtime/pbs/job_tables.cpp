#include "runtime/pbs/job_tables.hpp"

#include "config/job/layout.hpp"
#include "config/pbs/attributes.hpp"
#include "config/pbs/values.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/partitions.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/pbs/job_attributes.hpp"

namespace troupe::pbs {
namespace {

constexpr std::string_view blank = "--";

/// A cut id would be of no use, so the first column grows with it.
std::vector<Column> job_columns(const TableChoice& choice, size_t id_size = 0) {
  const auto either = [&](int narrow, int wide) { return choice.is_wide ? wide : narrow; };
  const int id = -std::max(either(choice.is_alternate ? 15 : 17, 30), static_cast<int>(id_size));
  if (!choice.is_alternate) {
    return {{"Job id", id},
            {"Name", either(-16, -15)},
            {"User", either(-17, -15)},
            {choice.shows_progress ? "% done" : "Time Use", 8},
            {"S", 1},
            {"Queue", 0}};
  }
  return {{"Job ID", id},
          {"Username", either(-8, -15)},
          {"Queue", either(-8, -15)},
          {"Jobname", either(-10, -15)},
          {"SessID", either(6, 8)},
          {"NDS", either(3, 4)},
          {"TSK", either(3, 5)},
          {"Memory", 6},
          {"Time", -5},
          {"S", 1},
          {"Time", -5}};
}

/// Like "01:30", or "160" for as many hours.
std::string hours_and_minutes(Duration duration) {
  const auto text = config::pbs::walltime_text(duration);
  return text.substr(0, text.find(':') > 2 ? text.find(':') : 5);
}

std::string memory_cell(int64_t bytes, char unit) {
  if (bytes == 0) return std::string{blank};
  if (unit == 'M') return std::to_string(config::divided_up(bytes, 8 * config::mebibyte)) + "mw";
  int64_t grain = unit == 'G' ? 1024 * config::mebibyte : 1;
  const auto rounded = [&] {
    return config::pbs::bytes_text(config::divided_up(bytes, grain) * grain);
  };
  while (rounded().size() > 6) grain *= 1024;
  return rounded();
}

std::string progress_cell(const FoundJob& found) {
  const auto& job = found.job();
  if (job.outcome) return "100";
  if (const auto& tally = found.view.tally; tally && job.array) {
    uint64_t ended = job.spec.array->size();
    for (const auto state :
         {JobState::pending, JobState::starting, JobState::running, JobState::stopping}) {
      ended -= tally->count(state);
    }
    return std::to_string(ended * 100 / job.spec.array->size());
  }
  const auto limit = job.spec.policies.time_limit.value_or(Duration::zero());
  if (limit <= Duration::zero() || !start_time(job)) return std::string{blank};
  return std::to_string(walltime_used(job) * 100 / limit);
}

/// The time of day if it is within a day, else the day.
std::string start_cell(const Wait& wait) {
  if (!wait.expected_start) return std::string{blank};
  const bool is_near = *wait.expected_start < wall_clock() + std::chrono::days{1};
  return cli::local_text(*wait.expected_start).substr(is_near ? 11 : 5, 5);
}

std::string alternate_row(const FoundJob& found, const TableChoice& choice) {
  const auto& job = found.job();
  const auto item = job_item(found);
  const auto& limit = job.spec.policies.time_limit;
  const auto elapsed = start_time(job) ? hours_and_minutes(walltime_used(job)) : std::string{blank};
  auto text =
      row_text(job_columns(choice, item.name.size()),
               {item.name,
                job.owner.name,
                item.value_of("queue"),
                job.spec.name,
                item.value_of("session_id", blank),
                item.value_of("Resource_List.nodect"),
                item.value_of("Resource_List.ncpus"),
                memory_cell(config::total_of(job.spec.demand).memory_bytes, choice.size_unit),
                limit ? hours_and_minutes(*limit) : std::string{blank},
                {found.state},
                choice.shows_start ? start_cell(found.view.wait) : elapsed});
  const auto add_line = [&](std::string_view attribute) {
    text.pop_back();
    text.append(choice.keeps_one_line ? " " : "\n   ")
        .append(printable(item.value_of(attribute, blank))) += '\n';
  };
  if (choice.shows_nodes) add_line("exec_host");
  if (choice.shows_comment) add_line("comment");
  return text;
}

}  // namespace

std::string job_heading(const TableChoice& choice) {
  auto headings = heading_text(job_columns(choice));
  if (!choice.is_alternate) {
    // PBS draws the dashes under the id and the user a column short.
    const auto dashes = headings.find('\n') + 1;
    if (!choice.is_wide) headings[dashes + 16] = headings[dashes + 51] = ' ';
    return headings;
  }
  return '\n' + std::string{config::pbs::server_name} + ":\n" +
         std::string(headings.find("Memory"), ' ') + "Req'd  Req'd   " +
         (choice.shows_start ? "Start\n" : "Elap\n") + headings;
}

std::string job_row(const FoundJob& found, const TableChoice& choice) {
  if (choice.is_alternate) return alternate_row(found, choice);
  const auto& job = found.job();
  const auto id = found.id();
  const auto used =
      start_time(job) ? config::pbs::walltime_text(job.attempts.back().usage.cpu) : "0";
  return row_text(job_columns(choice, id.size()),
                  {id,
                   job.spec.name,
                   job.owner.name,
                   choice.shows_progress ? progress_cell(found) : used,
                   {found.state},
                   cli::shown_partition(job.spec.policies)});
}

}  // namespace troupe::pbs
