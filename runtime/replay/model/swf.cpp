#include "runtime/replay/model/swf.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "config/scan.hpp"
#include "protocol/records/text.hpp"
#include "runtime/replay/model/line_reader.hpp"

namespace troupe::replay {
namespace {

constexpr size_t swf_fields = 18;
constexpr size_t most_credits = 8;
constexpr size_t longest_credit = 200;
/// About 95 years.
constexpr double most_seconds = 3e9;
constexpr double most_of_a_count = 1e15;

/// A field's number, counted from 1, and what it holds.
struct SwfField {
  size_t number;
  std::string_view meaning;
};

Duration from_seconds(double seconds) { return Duration{std::llround(seconds * 1e6)}; }

/// Steps over blanks, no-break spaces and byte order marks.
void skip_spaces(std::string_view& text) {
  do {
    config::take_while(text,
                       [](char c) { return c <= ' ' && config::contains(config::blanks, c); });
  } while (config::skip(text, "\xc2\xa0") || config::skip(text, "\xef\xbb\xbf"));
}

class SwfReader {
 public:
  explicit SwfReader(const std::string& path) : path_{path}, lines_{path} {
    workload_.name = std::filesystem::path{path}.filename();
  }

  Workload read(std::optional<int64_t> cpus) && {
    while (auto line = lines_.next()) {
      skip_spaces(*line);
      if (config::skip(*line, ";")) {
        read_header(*line);
      } else if (!line->empty()) {
        read_job(*line);
      }
    }
    expect_jobs();
    if (!cpus) cpus = max_procs_ ? max_procs_ : max_nodes_;
    if (!cpus) refuse_file("the header gives neither MaxProcs nor MaxNodes; add --cpus N");
    make_machine(*cpus);
    expect_jobs();
    std::ranges::stable_sort(workload_.jobs, {}, &RecordedJob::submitted);
    JobId id = 0;
    for (auto& job : workload_.jobs) {
      job.id = ++id;
      job.submitted += start_;
    }
    return std::move(workload_);
  }

 private:
  [[noreturn]] void refuse_file(const std::string& problem) const {
    config::Place::in_file(path_, 1).refuse(problem);
  }

  void expect_jobs() const {
    if (!workload_.jobs.empty()) return;
    refuse_file(workload_.skipped.empty()
                    ? "there is no job; name a trace in Standard Workload Format"
                    : "no job is left to replay after skipping " + workload_.skipped_text());
  }

  /// Headers are comments, so one that cannot be read is as good as absent.
  void read_header(std::string_view line) {
    auto [label, value] = config::cut(line, ':');
    skip_spaces(label);
    skip_spaces(value);
    const auto name = config::lower(config::trim(label));
    if (name == "acknowledge" && workload_.credits.size() < most_credits && !value.empty()) {
      workload_.credits.emplace_back(config::trim(value).substr(0, longest_credit));
    }
    const auto number = parse_number<int64_t>(config::take_while(value, config::is_digit));
    if (!number || *number == 0) return;
    if (name == "unixstarttime" && *number <= static_cast<int64_t>(most_seconds)) {
      start_ = std::chrono::seconds{*number};
    }
    if (name == "maxprocs" && *number <= most_trace_cpus) max_procs_ = number;
    if (name == "maxnodes" && *number <= most_trace_cpus) max_nodes_ = number;
  }

  void split_fields(std::string_view line) {
    const auto is_of_field = [](char c) {
      return c != '\xc2' && (c > ' ' || !config::contains(config::blanks, c));
    };
    size_t count = 0;
    for (; count < swf_fields && !line.empty(); skip_spaces(line)) {
      const auto field = config::take_while(line, is_of_field);
      if (field.empty()) lines_.place().refuse("expected a number, not " + config::in_quotes(line));
      fields_[count++] = field;
    }
    if (count == swf_fields) return;
    lines_.place().refuse(
        "the line has " + counted(count, "field") +
        ", but a job in Standard Workload Format has 18; write -1 for the unknown");
  }

  double number(SwfField field, double most) const {
    const auto text = fields_[field.number - 1];
    const auto value = parse_number<double>(text);
    if (value && std::abs(*value) <= most) return *value;
    lines_.place().refuse("field " + std::to_string(field.number) + ", " +
                          std::string{field.meaning} + ": expected a number up to " +
                          std::to_string(std::llround(most)) + " or -1, not " +
                          config::in_quotes(text));
  }

  Duration seconds(SwfField field) const { return from_seconds(number(field, most_seconds)); }
  int64_t count(SwfField field) const { return std::llround(number(field, most_of_a_count)); }

  void read_job(std::string_view line) {
    split_fields(line);
    const auto name = std::max<int64_t>(count({1, "the job's number"}), 0);
    const auto submitted = seconds({2, "the submit time"});
    const auto run_time = seconds({4, "the run time"});
    const auto allocated = count({5, "the allocated processors"});
    const auto requested = count({8, "the requested processors"});
    const auto limit = seconds({9, "the requested time"});
    const auto user = count({12, "the user"});
    const auto cpus = requested > 0 ? requested : allocated;

    const auto skip = [&](const char* cause) { ++workload_.skipped[cause]; };
    if (submitted < Duration::zero()) return skip("without a submit time");
    if (run_time <= Duration::zero()) return skip("without a run time");
    if (limit <= Duration::zero()) return skip("without a requested time");
    if (cpus <= 0) return skip("without a number of processors");
    if (workload_.jobs.size() == most_jobs) {
      lines_.place().refuse("a replay takes at most " + counted(most_jobs, "job") +
                            "; split the trace");
    }
    workload_.jobs.push_back({.ref{static_cast<JobId>(name)},
                              .request = request_for(std::max<int64_t>(user, -1), cpus),
                              .submitted = Instant{submitted},
                              .run_time = std::min(run_time, limit),
                              .time_limit = limit});
  }

  size_t request_for(int64_t user, int64_t cpus) {
    auto& requests = workload_.requests;
    const auto [entry, is_new] = requests_.try_emplace({user, cpus}, requests.size());
    if (is_new) {
      auto& request = requests.emplace_back();
      request.owner.name = user < 0 ? "unknown" : std::to_string(user);
      request.spec.demand.chunks = {{.each{.millicpus = cpus * millis_per_cpu}}};
    }
    return entry->second;
  }

  void make_machine(int64_t cpus) {
    const Resources capacity{.millicpus = cpus * millis_per_cpu};
    workload_.nodes = {{.facts{.name = "machine", .capacity = capacity}, .has_joined = true}};
    const auto too_wide = std::erase_if(workload_.jobs, [&](const RecordedJob& job) {
      return millicpus_of(workload_.requests[job.request].spec.demand) > capacity.millicpus;
    });
    if (too_wide > 0) workload_.skipped["wider than the machine"] = too_wide;
  }

  std::string path_;
  LineReader lines_;
  Workload workload_;
  std::array<std::string_view, swf_fields> fields_;
  std::map<std::pair<int64_t, int64_t>, size_t> requests_;  ///< By user and CPUs.
  std::optional<int64_t> max_procs_;
  std::optional<int64_t> max_nodes_;
  Duration start_{};
};

}  // namespace

Workload read_swf(const std::string& path, std::optional<int64_t> cpus) {
  return SwfReader{path}.read(cpus);
}

std::vector<std::string> fit_to_trace(ClusterConfig& config) {
  std::vector<std::string> changes;
  if (!config.nodes.empty()) changes.emplace_back("its nodes are ignored");
  config.nodes.clear();
  for (auto& [name, partition] : config.partitions) {
    if (!partition.all_nodes) changes.push_back("the partition " + name + " has all of it");
    partition.all_nodes = true;
    partition.nodes.clear();
  }
  std::erase_if(config.reservations, [&](const auto& entry) {
    if (!entry.second.all_nodes)
      changes.push_back("the reservation " + entry.first + " is ignored");
    return !entry.second.all_nodes;
  });
  return changes;
}

}  // namespace troupe::replay
