#include "protocol/records/labels.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/partitions.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/slurm/common/front.hpp"
#include "runtime/slurm/jobs/job_text.hpp"
#include "runtime/slurm/jobs/listing.hpp"
#include "runtime/slurm/jobs/step_row.hpp"
#include "runtime/slurm/scontrol/job_control.hpp"

namespace troupe::slurm::control {
namespace {

using jobs::JobRow;
using jobs::or_else;
using jobs::or_null;
using std::to_string;

/// Lines of "Key=Value" words.
class Paragraph {
 public:
  using Facts = std::initializer_list<std::pair<std::string_view, std::string>>;

  void line(Facts facts) {
    lines_.emplace_back();
    extend(facts);
  }
  void extend(Facts facts) {
    auto& line = lines_.back();
    for (const auto& [key, value] : facts)
      line.append(line.empty() ? "" : " ").append(key).append("=").append(printable(value));
  }
  void line_unless_empty(std::string_view key, const std::string& value) {
    if (!value.empty()) line({{key, value}});
  }
  std::string text(Lines lines) const {
    return lines == Lines::one ? join(lines_, " ") + '\n' : join(lines_, "\n   ") + "\n\n";
  }

 private:
  Words lines_;
};

std::string known_stamp(std::optional<Instant> time) { return stamp_text(time, "Unknown"); }

void add_identity(Paragraph& out, const JobRow& row, std::optional<uint32_t> throttle) {
  const auto& job = row.job();
  out.line({{"JobId", to_string(row.id())}});
  if (job.element)
    out.extend({{"ArrayJobId", to_string(job.payload_id())}, {"ArrayTaskId", row.indices_text()}});
  if (throttle) out.extend({{"ArrayTaskThrottle", to_string(*throttle)}});
  out.extend({{"JobName", job.spec.name}});
  out.line({{"UserId", job.owner.name + '(' + to_string(job.owner.uid) + ')'},
            {"GroupId", jobs::group_name(job.owner.gid) + '(' + to_string(job.owner.gid) + ')'},
            {"MCS_label", "N/A"}});
  out.line({{"Priority", to_string(row.priority())},
            {"Nice", to_string(row.nice())},
            {"Account", or_null(row.policies().account)},
            {"QOS", or_null(row.policies().qos)}});
}

void add_progress(Paragraph& out, client::Client& client, const JobRow& row, bool is_detailed) {
  out.line({{"JobState", std::string{row.state().name}},
            {"Reason", std::string{jobs::reason_of(*row.view)}},
            {"Dependency", or_null(dependency_text(row))}});
  out.line({{"Requeue", to_string(int{row.policies().requeue})},
            {"Restarts", to_string(row.restarts())},
            {"BatchFlag", to_string(int{row.is_batch()})},
            {"Reboot", "0"},
            {"ExitCode", jobs::exit_text(row.outcome())}});
  if (is_detailed) out.line({{"DerivedExitCode", jobs::derived_exit_text(client, row)}});
  out.line({{"RunTime", span_text(row.elapsed())},
            {"TimeLimit", jobs::limit_text(row.policies().time_limit, span_text)},
            {"TimeMin", "N/A"}});
  out.line(
      {{"SubmitTime", stamp_text(row.submitted())}, {"EligibleTime", known_stamp(row.eligible())}});
  out.line({{"AccrueTime", known_stamp(row.eligible())}});
  out.line({{"StartTime", known_stamp(row.expected_start())},
            {"EndTime", known_stamp(row.expected_end())},
            {"Deadline", "N/A"}});
  out.line({{"SuspendTime", "None"},
            {"SecsPreSuspend", "0"},
            {"LastSchedEval", stamp_text(row.started().value_or(row.job().since))},
            {"Scheduler", "Main"}});
}

void add_shares(Paragraph& out, const std::vector<Share>& shares) {
  out.line({{"JOB_GRES", or_null(jobs::gres_text(jobs::sum_of(shares)))}});
  for (const auto& share : shares) {
    Words indices;
    for (const auto index : share.gpu_indices) indices.push_back(to_string(index));
    const auto gpus = "gpu:" + to_string(indices.size()) + "(IDX:" + join(indices, ",") + ')';
    out.line({{"  Nodes", share.node},
              {"CPUs", to_string(jobs::whole_cpus(share.resources.millicpus))},
              {"Mem", to_string(megabytes(share.resources.memory_bytes))},
              {"GRES", indices.empty() ? "" : gpus}});
  }
}

void add_resources(Paragraph& out, const JobRow& row, bool is_detailed) {
  out.line({{"Partition", cli::shown_partition(row.policies())},
            {"AllocNode:Sid", or_null(row.label(labels::submit_host)) + ":0"}});
  out.line({{"ReqNodeList", or_null(required_nodes(row))},
            {"ExcNodeList", or_null(excluded_nodes(row))}});
  out.line({{"NodeList", node_list(row)}});
  out.line_unless_empty("BatchHost", batch_host(row));
  const auto resources = row.resources();
  out.line({{"NumNodes", to_string(row.nodes())},
            {"NumCPUs", to_string(jobs::whole_cpus(resources.millicpus))},
            {"NumTasks", to_string(row.tasks())},
            {"CPUs/Task", to_string(row.cpus_per_task())},
            {"ReqB:S:C:T", "0:0:*:*"}});
  out.line({{"TRES", tres_text(resources, row.nodes(), jobs::TresOrder::controller)}});
  out.line({{"Socks/Node", "*"},
            {"NtasksPerN:B:S:C", or_else(asked(row, "SLURM_NTASKS_PER_NODE"), "0") + ":0:*:*"},
            {"CoreSpec", "*"}});
  if (is_detailed && row.attempt != nullptr) add_shares(out, row.attempt->shares);
  const auto memory = least_memory(row);
  out.line({{"MinCPUsNode", to_string(least_cpus_per_node(row))},
            {memory.is_per_cpu ? "MinMemoryCPU" : "MinMemoryNode", memory_text(memory.bytes)},
            {"MinTmpDiskNode", "0"}});
  out.line({{"Features", or_null(features_text(row))}, {"DelayBoot", "00:00:00"}});
  out.line_unless_empty("Reservation", row.policies().reservation);
  out.line({{"OverSubscribe", row.demand().exclusive ? "NO" : "OK"},
            {"Contiguous", "0"},
            {"Licenses", or_null(licenses_text(row))},
            {"Network", "(null)"}});
}

void add_files(Paragraph& out, const JobRow& row) {
  out.line({{"Command", or_null(command_text(row))}});
  out.line({{"WorkDir", row.job().spec.streams.folder}});
  out.line_unless_empty("Comment", row.label(labels::comment));
  if (row.is_batch()) {
    out.line({{"StdErr", error_path(row)}});
    out.line({{"StdIn", input_path(row)}});
    out.line({{"StdOut", output_path(row)}});
  }
  out.line({{"Power", ""}});
  out.line_unless_empty("TresPerNode", jobs::gres_text(row.demand().per_node));
}

Paragraph step_paragraph(const jobs::StepRow& step) {
  const auto resources = jobs::sum_of(step.shares);
  Paragraph out;
  out.line({{"StepId", step.id_text()},
            {"UserId", to_string(step.job.job().owner.uid)},
            {"StartTime", stamp_text(step.started)},
            {"TimeLimit", jobs::limit_text(step.time_limit, span_text)}});
  out.line({{"State", std::string{step.state().name}},
            {"Partition", cli::shown_partition(step.job.policies())},
            {"NodeList", jobs::node_list(step.shares)}});
  out.line({{"Nodes", to_string(step.shares.size())},
            {"CPUs", to_string(jobs::whole_cpus(resources.millicpus))},
            {"Tasks", to_string(step.tasks)},
            {"Name", step.name},
            {"Network", "(null)"}});
  out.line({{"TRES", tres_text(resources, step.shares.size(), jobs::TresOrder::controller)}});
  return out;
}

/// Throws Failure if a word is no job's id.
jobs::Selection chosen(client::Client& client, const Words& words, const std::string& caller) {
  jobs::Selection selection;
  const auto listed = jobs::job_words(join(words, ","));
  for (const auto& word : listed) {
    auto choice = jobs::parse_job_choice(word);
    if (!choice || !jobs::find_job(client, {choice->job.id}))
      throw Failure{caller + " error: Invalid job id specified"};
    selection.jobs.push_back(std::move(*choice));
  }
  return selection;
}

}  // namespace

int show_jobs(const Words& words, Manner manner) {
  client::Client client;
  auto selection = chosen(client, words, "slurm_load_jobs");
  selection.ended_since =
      selection.jobs.empty() ? wall_clock() - jobs::ended_jobs_linger : Instant{};
  const auto rows = jobs::rows_of(client, selection);
  if (rows.empty() && !selection.jobs.empty())
    throw Failure{"Job " + printable(join(words, " ")) + " not found"};

  std::map<JobId, std::optional<uint32_t>> throttles;
  jobs::Printer printer;
  for (const auto& row : rows) {
    const auto [throttle, is_new] = throttles.try_emplace(row.job().payload_id());
    if (is_new && row.job().element)
      throttle->second =
          client.call(api::ShowJob{{throttle->first}}).job.spec.array.value().max_running;
    Paragraph out;
    add_identity(out, row, throttle->second);
    add_progress(out, client, row, manner.is_detailed);
    add_resources(out, row, manner.is_detailed);
    add_files(out, row);
    printer.add(out.text(manner.lines));
  }
  if (rows.empty()) printer.add("No jobs in the system\n");
  printer.flush();
  return 0;
}

int show_steps(const Words& words, Manner manner) {
  client::Client client;
  const auto selection = chosen(client, words, "slurm_get_job_steps");
  std::string text;
  for (const auto& row : jobs::rows_of(client, selection)) {
    for (const auto& step : running_steps(row)) {
      if (selection.asks_for(row, step.id)) text += step_paragraph(step).text(manner.lines);
    }
  }
  if (text.empty() && !selection.jobs.empty())
    throw Failure{"Job step " + printable(join(words, " ")) + " not found"};
  cli::print(or_else(std::move(text), "No job steps in the system\n"));
  return 0;
}

}  // namespace troupe::slurm::control
