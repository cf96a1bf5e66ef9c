#include <unistd.h>

#include "config/values.hpp"
#include "runtime/cli/invocation.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/slurm/common/front.hpp"
#include "runtime/slurm/jobs/account_fields.hpp"
#include "runtime/slurm/jobs/job_text.hpp"
#include "runtime/slurm/jobs/listing.hpp"
#include "runtime/slurm/jobs/selection.hpp"
#include "runtime/slurm/jobs/time_window.hpp"

namespace troupe::slurm::jobs {
namespace {

const char* const sacct_usage = R"(Usage: sacct [OPTIONS]
  -j, --jobs=IDS          like 12,13_4,14.0; otherwise your jobs since midnight
  -S, --starttime=TIME    like now-2days, 10:00 or 2031-06-30; also -E/--endtime
  -s, --state=STATES      the jobs that were in one of these in that time
  -u, --user=USERS        names or ids; -a/--allusers for everybody's
      --name=NAMES        also -r/--partition, -A/--accounts, -q/--qos, -N/--nodelist, -g/--group,
                          -i/--nnodes, -I/--ncpus, -k/--timelimit-min and -K/--timelimit-max
  -X, --allocations       no steps
  -D, --duplicates        the earlier runs of requeued jobs too
  -T, --truncate          cut times to those of -S and -E
  -o, --format=FIELDS     like JobID,State%20; -e/--helpformat lists them
  -b, --brief             few fields; -l/--long for many
  -n, --noheader          no titles
  -P, --parsable2         cells between bars, or --delimiter; -p/--parsable ends with one too
      --units=K|M|G|T|P   for all sizes; --noconvert leaves them as they are
)";

constexpr std::string_view usual_fields =
    "JobID,JobName,Partition,Account,AllocCPUS,State,ExitCode";
constexpr std::string_view brief_fields = "JobID,State,ExitCode";
constexpr std::string_view long_fields =
    "JobID,JobIDRaw,JobName,Partition,MaxVMSize,MaxVMSizeNode,MaxVMSizeTask,AveVMSize,MaxRSS,"
    "MaxRSSNode,MaxRSSTask,AveRSS,MaxPages,MaxPagesNode,MaxPagesTask,AvePages,MinCPU,MinCPUNode,"
    "MinCPUTask,AveCPU,NTasks,AllocCPUS,Elapsed,State,ExitCode,AveCPUFreq,ReqCPUFreqMin,"
    "ReqCPUFreqMax,ReqCPUFreqGov,ReqMem,ConsumedEnergy,MaxDiskRead,MaxDiskReadNode,"
    "MaxDiskReadTask,AveDiskRead,MaxDiskWrite,MaxDiskWriteNode,MaxDiskWriteTask,AveDiskWrite,"
    "ReqTRES,AllocTRES,TRESUsageInAve,TRESUsageInMax,TRESUsageInMaxNode,TRESUsageInMaxTask,"
    "TRESUsageInMin,TRESUsageInMinNode,TRESUsageInMinTask,TRESUsageInTot,TRESUsageOutMax,"
    "TRESUsageOutMaxNode,TRESUsageOutMaxTask,TRESUsageOutAve,TRESUsageOutTot";

std::string field_names() {
  constexpr size_t in_a_line = 4;
  std::string text;
  size_t count = 0;
  for (const auto& field : account_fields()) {
    Column{.width = 20}.append_to(text, field.name);
    if (++count % in_a_line == 0 || count == account_fields().size()) text += '\n';
  }
  return text;
}

/// Like "4" or "2-8".
struct CountRange {
  int64_t least = 0;
  int64_t most = INT64_MAX;

  static CountRange of(const std::string& text) {
    const auto [first, last] = config::cut(text, '-');
    const auto least = parse_number<int64_t>(first);
    const auto most = last.empty() ? least : parse_number<int64_t>(last);
    if (!least || !most) throw Failure{error_text("invalid count or range: " + text)};
    return {*least, *most};
  }
  bool holds(int64_t count) const { return count >= least && count <= most; }
};

class Sacct {
 public:
  explicit Sacct(const Words& words) {
    const auto operands = cli::read_flags(words, with_common_flags(flags(), sacct_usage));
    if (!operands.empty()) throw Failure{error_text("Unknown arguments: " + join(operands, " "))};
    if (fields_.empty()) {
      const char* preset = std::getenv("SACCT_FORMAT");
      add_fields(preset != nullptr && *preset != 0 ? preset : usual_fields);
    }
    if (all_users_) selection_.users.clear();
    const bool says_whose = all_users_ || !selection_.users.empty() || !selection_.jobs.empty();
    if (!says_whose && ::getuid() != 0) selection_.add_caller();
    settle_window();
  }

  void run() {
    const Report<Entry> report{fields_, account_fields(), style_};
    out_.add(report.header());
    each_row(client_, selection_, [&](const JobRow& row) {
      if (shows_earlier_runs_) {
        for (const auto& run : earlier_runs(row)) add(run, report);
      }
      if (!unfolds_) return add(row, report);
      std::vector<JobRow> elements;
      add_unfolded(row, elements);
      for (const auto& element : elements) add(element, report);
    });
    out_.flush();
  }

 private:
  std::vector<cli::Flag> flags() {
    using cli::Flag;
    using enum Flag::Takes;
    const auto add_listed = [this](auto& list) { add_fields(list); };
    auto all = filter_flags();
    std::ranges::move(style_.flags(), std::back_inserter(all));
    all.insert(
        all.end(),
        {
            {"format", 'o', value, add_listed},
            {"fields", 0, value, add_listed},
            {"brief", 'b', nothing, [this](auto&) { add_fields(brief_fields); }},
            {"long", 'l', nothing, [this](auto&) { add_fields(long_fields); }},
            {"helpformat", 'e', nothing, [](auto&) { throw cli::HelpWanted{field_names()}; }},
            {"", 'h', nothing, [](auto&) { throw cli::HelpWanted{sacct_usage}; }},
            {"delimiter", 0, value, [this](auto& text) { style_.delimiter = text; }},
            {"units", 0, value, [this](auto& unit) { set_unit(unit); }},
            {"noconvert", 0, nothing, [this](auto&) { sizes_.converts = false; }},
            Flag::sets("allocations", 'X', omits_steps_),
            Flag::sets("duplicates", 'D', shows_earlier_runs_),
            Flag::sets("truncate", 'T', truncates_),
            Flag::sets("array", 0, unfolds_),
            always_so("allclusters", 'L'),
            always_so("local"),
            always_so("federation"),
            always_so("use-local-uid"),
            without_effect("verbose", 'v', nothing),
            without_effect("completion", 'c', nothing),
            without_effect("whole-hetjob", 0, maybe_value),
            refused("batch-script", 'B', nothing, "a job's script is not handed out"),
            refused("env-vars", 0, nothing, "a job's environment is not handed out"),
            refused("file", 'f', value, "there is no file of completed jobs"),
            refused("json", 0, maybe_value, "use `troupe jobs --all --json`"),
            refused("yaml", 0, maybe_value, "use `troupe jobs --all --json`"),
        });
    return all;
  }

  std::vector<cli::Flag> filter_flags() {
    using cli::Flag;
    using enum Flag::Takes;
    const auto add_ids = [this](auto& list) {
      add_job_choices(list, "Bad job/step specified: ", selection_.jobs);
    };
    return {
        {"jobs", 'j', value, add_ids},
        {"starttime", 'S', value, [this](auto& text) { start_ = parse_past_time(text, now_); }},
        {"endtime", 'E', value, [this](auto& text) { window_.end = parse_past_time(text, now_); }},
        {"state", 's', value, [this](auto& list) { add_states(list); }},
        {"nodelist", 'N', value, [this](auto& list) { selection_.add_nodes(list); }},
        {"nnodes", 'i', value, [this](auto& text) { node_counts_ = CountRange::of(text); }},
        {"ncpus", 'I', value, [this](auto& text) { cpu_counts_ = CountRange::of(text); }},
        {"timelimit-min", 'k', value,
         [this](auto& text) { shortest_ = config::parse_clock_duration(text); }},
        {"timelimit-max", 'K', value,
         [this](auto& text) { longest_ = config::parse_clock_duration(text); }},
        Flag::lists("user", 'u', selection_.users),
        Flag::lists("uid", 0, selection_.users),
        Flag::lists("group", 'g', groups_),
        Flag::lists("gid", 0, groups_),
        Flag::lists("name", 0, selection_.names),
        Flag::lists("partition", 'r', selection_.partitions),
        Flag::lists("accounts", 'A', selection_.accounts),
        Flag::lists("qos", 'q', selection_.qos),
        Flag::sets("allusers", 'a', all_users_),
        refused("associations", 'x', value, "choose by --user and --accounts"),
        refused("constraints", 'C', value, "filter the field Constraints"),
        refused("reason", 'R', value, "filter the field Reason"),
        refused("flags", 'F', value, "jobs have none"),
        refused("wckeys", 'W', value, "filter the field WCKey"),
    };
  }

  void add_fields(std::string_view list) {
    for (auto& item : comma_list(list)) {
      const ColumnChoice choice{item};
      if (!choice.is("all")) {
        fields_.push_back(std::move(item));
        continue;
      }
      const auto width = choice.width ? '%' + std::to_string(*choice.width) : "";
      for (const auto& field : account_fields()) fields_.push_back(std::string{field.name} + width);
    }
  }

  void add_states(const std::string& list) {
    for (const auto& word : comma_list(list)) {
      const auto state = parse_state(word);
      if (!state) throw Failure{error_text("Unknown state specified: " + word)};
      states_.push_back(*state);
    }
  }

  void set_unit(const std::string& text) {
    const auto position = std::string_view{"kmgtp"}.find(config::lower(text.substr(0, 1)));
    if (text.empty() || position == std::string_view::npos)
      throw Failure{error_text("Invalid unit type '" + text + "'. Possible options are 'KMGTP'")};
    sizes_.unit = "KMGTP"[position];
  }

  /// Slurm's defaults: all time for -j, else one moment for -s, else today.
  void settle_window() {
    if (!selection_.jobs.empty()) {
      window_.start = start_.value_or(Instant{});
    } else if (!states_.empty()) {
      window_.start = start_.value_or(now_);
      if (!window_.end) window_.end = start_;
    } else {
      window_.start = start_.value_or(parse_past_time("midnight", now_));
    }
    if (window_.end && *window_.end < window_.start) {
      throw Failure{error_text("Start time (" + stamp_text(window_.start) +
                               ") requested is after end time (" + stamp_text(*window_.end) +
                               ").")};
    }
    selection_.ended_since = window_.start;
  }

  bool admits(const JobRow& row) const {
    const auto gid = row.job().owner.gid;
    const auto is_group = [&](const std::string& group) {
      return parse_number<uint32_t>(group) == gid || group == group_name(gid);
    };
    const auto limit = row.policies().time_limit.value_or(Duration::max());
    return window_.holds(row, states_) &&
           (groups_.empty() || std::ranges::any_of(groups_, is_group)) &&
           node_counts_.holds(static_cast<int64_t>(row.nodes())) &&
           cpu_counts_.holds(whole_cpus(row.resources().millicpus)) &&
           (!shortest_ || (limit >= *shortest_ && limit <= longest_.value_or(*shortest_)));
  }

  Entry entry_for(const JobRow& row, const StepRow* step) {
    Entry entry{client_,
                row,
                step,
                step != nullptr ? step->started : row.started(),
                step != nullptr ? step->ended : row.ended(),
                sizes_};
    if (truncates_ && entry.start) {
      entry.start = window_.truncated(entry.start);
      entry.end = window_.truncated(entry.end.value_or(now_));
    }
    return entry;
  }

  void add(const JobRow& row, const Report<Entry>& report) {
    if (!admits(row)) return;
    if (omits_steps_ || selection_.asks_for(row, {}))
      out_.add(report.line(entry_for(row, nullptr)));
    if (omits_steps_) return;
    for (const auto& step : all_steps(client_, row)) {
      if (selection_.asks_for(row, step.id)) out_.add(report.line(entry_for(row, &step)));
    }
  }

  client::Client client_;
  Printer out_;
  Instant now_ = wall_clock();

  Selection selection_;
  std::optional<Instant> start_;
  TimeWindow window_;
  std::vector<State> states_;
  Words groups_;
  CountRange node_counts_;
  CountRange cpu_counts_;
  std::optional<Duration> shortest_;
  std::optional<Duration> longest_;
  bool all_users_ = false;

  Words fields_;
  ReportStyle style_;
  SizeStyle sizes_;
  bool omits_steps_ = false;
  bool shows_earlier_runs_ = false;
  bool truncates_ = false;
  bool unfolds_ = false;
};

}  // namespace
}  // namespace troupe::slurm::jobs

int troupe::slurm::sacct(const Words& words) {
  jobs::Sacct{words}.run();
  return 0;
}
