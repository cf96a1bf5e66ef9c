#include <set>
#include <thread>

#include "runtime/cli/invocation.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/slurm/common/front.hpp"
#include "runtime/slurm/jobs/job_text.hpp"
#include "runtime/slurm/jobs/queue_fields.hpp"
#include "runtime/slurm/jobs/selection.hpp"

namespace troupe::slurm::jobs {
namespace {

const char* const squeue_usage = R"(Usage: squeue [OPTIONS]
  -j, --jobs=IDS          like 12,13_4,14_[1-3]
  -u, --user=USERS        names or ids; --me for your own
  -t, --states=STATES     like PD,R; "all" adds the jobs that ended in the last 5 minutes
  -n, --name=NAMES        also -p/--partition, -A/--account, -q/--qos, -R/--reservation,
                          -L/--licenses and -w/--nodelist
  -r, --array             a line for each element of an array
  -s, --steps[=IDS]       steps in place of jobs
  -o, --format=FORMAT     like "%.18i %T %R"
  -O, --Format=FIELDS     like JobID,State:12,Reason
  -l, --long              more columns
      --start             when pending jobs are expected to start
      --only-job-state    ids and states alone
  -S, --sort=LETTERS      like P,t,-p
  -h, --noheader          no titles
      --noconvert         memory in megabytes
  -i, --iterate=SECONDS   again and again
)";

constexpr Preset squeue_presets[]{
    {"SQUEUE_ACCOUNT", "accounts"},  {"SQUEUE_ARRAY", "array"}, {"SQUEUE_ARRAY_UNIQUE", "array"},
    {"SQUEUE_LICENSES", "licenses"}, {"SQUEUE_NAMES", "name"},  {"SQUEUE_PARTITION", "partitions"},
    {"SQUEUE_QOS", "qos"},           {"SQUEUE_SORT", "sort"},   {"SQUEUE_STATES", "states"},
    {"SQUEUE_USERS", "users"},
};

class Squeue {
 public:
  explicit Squeue(const Words& words) {
    const auto operands =
        read_with_presets(words, with_common_flags(flags(), squeue_usage), squeue_presets);
    for (const auto& operand : operands) {
      if (!takes_ids_) throw cli::UsageError{"error: Unrecognized option: " + operand};
      chooses_none_ = chooses_none_ || operand.empty();
      add_ids(operand);
    }
    // Its flag cannot tell "--jobs=" from "--jobs", which chooses every job.
    for (const auto& word : words) {
      if (word.starts_with("--j") && word.ends_with('=')) chooses_none_ = true;
    }
    if (letters_ && names_)
      throw Failure{error_text("-O (--Format) is incompatible with -o (--format)")};
    if (letters_ && is_long_)
      throw Failure{error_text("Options -o(--format) and -l(--long) are mutually exclusive")};
    if (only_mine_) {
      selection_.users.clear();
      selection_.add_caller();
    }
    if (shows_starts_ && selection_.states.empty() && !shows_ended_)
      selection_.states = {states::pending};
  }

  void run() {
    refuse_unknown_nodes();
    for (;;) {
      shows_steps_ ? print_steps() : print_jobs();
      if (!interval_) return;
      cli::print("\n");
      std::this_thread::sleep_for(*interval_);
    }
  }

 private:
  std::vector<cli::Flag> filter_flags() {
    using cli::Flag;
    using enum Flag::Takes;
    const auto add_nodes = [this](auto& list) { selection_.add_nodes(list); };
    std::vector<Flag> filters{
        {"states", 't', value, [this](auto& list) { add_states(list); }},
        {"nodelist", 'w', value, add_nodes},
        {"nodes", 0, value, add_nodes},
        Flag::lists("users", 'u', selection_.users),
        Flag::lists("name", 'n', selection_.names),
        Flag::lists("partitions", 'p', selection_.partitions),
        Flag::lists("accounts", 'A', selection_.accounts),
        Flag::lists("qos", 'q', selection_.qos),
        Flag::lists("reservation", 'R', selection_.reservations),
        Flag::lists("licenses", 'L', selection_.licenses),
    };
    for (auto& filter : filters) {
      filter.take = [this, take = filter.take](const std::string& list) {
        // An unset variable must not choose every job: the ids often go on to scancel.
        if (comma_list(list).empty()) {
          chooses_none_ = true;
        } else {
          take(list);
        }
      };
    }
    return filters;
  }

  std::vector<cli::Flag> flags() {
    using cli::Flag;
    using enum Flag::Takes;
    const auto add_steps = [this](auto& ids) {
      shows_steps_ = true;
      add_ids(ids);
    };
    std::vector<Flag> all{
        {"jobs", 'j', maybe_value, [this](auto& ids) { add_ids(ids); }},
        {"steps", 's', maybe_value, add_steps},
        {"iterate", 'i', value, [this](auto& text) { set_interval(text); }},
        Flag::stores("format", 'o', letters_),
        Flag::stores("Format", 'O', names_),
        Flag::stores("sort", 'S', order_),
        Flag::sets("me", 0, only_mine_),
        Flag::sets("array", 'r', unfolds_),
        Flag::sets("array-unique", 0, unfolds_),
        Flag::sets("long", 'l', is_long_),
        Flag::sets("start", 0, shows_starts_),
        Flag::sets("only-job-state", 0, only_states_),
        Flag::sets("noheader", 'h', omits_header_),
        Flag::sets("noconvert", 0, keeps_units_),
        always_so("all", 'a'),
        always_so("hide"),
        always_so("local"),
        always_so("federation"),
        always_so("sibling"),
        without_effect("priority", 'P', nothing),
        without_effect("verbose", 'v', nothing),
        refused("json", 0, maybe_value, "use `troupe jobs --json`"),
        refused("yaml", 0, maybe_value, "use `troupe jobs --json`"),
    };
    for (auto& filter : filter_flags()) all.push_back(std::move(filter));
    return all;
  }

  void add_ids(std::string_view list) {
    takes_ids_ = true;
    if (!list.empty()) add_job_choices(list, "Invalid job id: ", selection_.jobs);
  }

  void add_states(const std::string& list) {
    for (const auto& word : comma_list(list)) {
      const auto state = parse_state(word);
      if (!state && !same_letters(word, "all")) {
        throw Failure{error_text("Invalid job state specified: " + word) + '\n' +
                      error_text("Valid job states include: " + state_names())};
      }
      shows_ended_ = shows_ended_ || !state || is_ending(*state);
      shows_any_state_ = shows_any_state_ || !state;
      if (state) selection_.states.push_back(*state);
    }
    if (shows_any_state_) selection_.states.clear();
  }

  void set_interval(const std::string& text) {
    const auto seconds = parse_number<int32_t>(text).value_or(0);
    if (seconds <= 0) throw Failure{error_text("--iterate=" + text)};
    interval_ = std::chrono::seconds{seconds};
  }

  void refuse_unknown_nodes() {
    if (selection_.nodes.empty()) return;
    std::set<std::string> known;
    for (const auto& node : client_.call(api::ListNodes{}).nodes)
      known.insert(node.record.facts.name);
    for (const auto& name : selection_.nodes) {
      if (!known.contains(name)) throw Failure{error_text("Invalid node name " + name)};
    }
  }

  std::string_view usual_format() const {
    if (shows_steps_) return "%.15i %.8j %.9P %.8u %.9M %N";
    if (only_states_) return "%.18i %.2t";
    if (shows_starts_) return "%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R";
    if (is_long_) return "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R";
    return "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R";
  }

  Format format() const {
    if (letters_) return parse_letter_format(*letters_);
    if (names_) return parse_name_format(*names_);
    if (!is_long_ && !shows_starts_) {
      if (const char* text = std::getenv("SQUEUE_FORMAT")) return parse_letter_format(text);
      if (const char* text = std::getenv("SQUEUE_FORMAT2")) return parse_name_format(text);
    }
    return parse_letter_format(usual_format());
  }

  std::vector<JobRow> fetch() {
    if (chooses_none_) return {};
    const auto horizon = wall_clock() - ended_jobs_linger;
    if (shows_ended_) selection_.ended_since = horizon;
    auto rows = rows_of(client_, selection_);
    // Scripts wait for this error to learn that their job is gone.
    if (rows.empty() && selection_.jobs.size() == 1) {
      const auto view = find_job(client_, {selection_.jobs.front().job.id});
      if (!view || (view->job.outcome && view->job.since < horizon))
        throw Failure{"slurm_load_jobs error: Invalid job id specified"};
    }
    return rows;
  }

  template <class Row>
  void print(const std::vector<Row>& rows, const Formatter<Row>& formatter) const {
    if (!omits_header_ && (is_long_ || interval_)) cli::print(date_line());
    print_rows(rows, formatter, !omits_header_);
  }

  void print_jobs() {
    std::vector fields(job_fields().begin(), job_fields().end());
    if (keeps_units_) {
      std::ranges::find(fields, 'm', &Field<JobRow>::letter)->text = [](const JobRow& row) {
        return amount_text(megabytes(least_memory(row).bytes), 'M', {.converts = false});
      };
    }
    const Formatter<JobRow> formatter{format(), fields, "job"};
    auto rows = fetch();
    if (unfolds_) {
      for (const auto& row : std::exchange(rows, {})) add_unfolded(row, rows);
    }
    const auto order = order_.value_or(shows_starts_ ? "S" : "P,t,-p");
    sort_rows(rows, order + ",i", job_fields(), job_sort_keys());
    print(rows, formatter);
  }

  void print_steps() {
    const Formatter<StepRow> formatter{format(), step_fields(), "job step"};
    std::vector<StepRow> steps;
    for (const auto& row : fetch()) {
      for (auto& step : running_steps(row)) {
        if (selection_.asks_for(row, step.id)) steps.push_back(std::move(step));
      }
    }
    sort_rows(steps, order_.value_or("P,i"), step_fields(), step_sort_keys());
    print(steps, formatter);
  }

  client::Client client_;
  Selection selection_;
  std::optional<std::string> letters_;
  std::optional<std::string> names_;
  std::optional<std::string> order_;
  std::optional<Duration> interval_;
  bool takes_ids_ = false;
  bool chooses_none_ = false;
  bool only_mine_ = false;
  bool shows_ended_ = false;
  bool shows_any_state_ = false;
  bool shows_steps_ = false;
  bool shows_starts_ = false;
  bool only_states_ = false;
  bool is_long_ = false;
  bool unfolds_ = false;
  bool omits_header_ = false;
  bool keeps_units_ = false;
};

}  // namespace
}  // namespace troupe::slurm::jobs

int troupe::slurm::squeue(const Words& words) {
  jobs::Squeue{words}.run();
  return 0;
}
