#include "runtime/shepherd/step/pbs_job.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "config/pbs/attributes.hpp"
#include "config/pbs/job_id.hpp"
#include "runtime/posix/fd.hpp"
#include "runtime/shepherd/step/placement.hpp"
#include "runtime/shepherd/system/credentials.hpp"
#include "runtime/shepherd/system/removal.hpp"

namespace troupe::shepherd {
namespace {

namespace pbs = config::pbs;

constexpr std::string_view scratch_prefix = "/var/tmp/troupe-pbs.";

bool has_variable(const LaunchSpec& launch, const std::string& name) {
  const auto& entries = launch.payload->environment;
  return entries.starts_with(name + '=') || entries.find('\0' + name + '=') != std::string::npos;
}

std::string threads_of(const JobSpec& spec) {
  const auto asked = pbs::label_of(spec, pbs::attribute::threads);
  if (!asked.empty()) return std::string{asked};
  const int64_t millicpus =
      spec.demand.chunks.empty() ? 0 : spec.demand.chunks.front().each.millicpus;
  return std::to_string(std::max<int64_t>(millicpus / millis_per_cpu, 1));
}

void add_torque_variables(std::map<std::string_view, std::string>& set, const LaunchSpec& launch) {
  uint64_t processes = 0;
  for (const auto& share : launch.shares) processes += share.tasks;
  set["PBS_NP"] = std::to_string(processes);
  set["PBS_NUM_NODES"] = std::to_string(launch.shares.size());
  if (!launch.shares.empty()) set["PBS_NUM_PPN"] = std::to_string(launch.shares.front().tasks);
  if (launch.element) set["PBS_ARRAYID"] = std::to_string(launch.element->index);
  if (const auto limit = launch.spec.policies.time_limit; limit && !launch.job_step) {
    set["PBS_WALLTIME"] = std::to_string(std::chrono::ceil<std::chrono::seconds>(*limit).count());
  }
}

/// A line for each MPI process.
std::string node_file_text(const LaunchSpec& launch) {
  std::string text;
  for (const auto& share : launch.shares) {
    for (uint32_t task = 0; task < share.tasks; ++task) text.append(share.node) += '\n';
  }
  return text;
}

/// Steps beside the job's script go on with the script's.
bool needs_scratch(const LaunchSpec& launch, const std::string& node) {
  if (!pbs::is_pbs_job(launch.spec)) return false;
  if (launch.spec.executor == allocation_executor) return launch.job_step.has_value();
  return !launch.job_step || placement_on(node, launch).index > 0;
}

}  // namespace

void add_pbs_variables(std::map<std::string_view, std::string>& set, const LaunchSpec& launch,
                       const std::string& node) {
  const auto& spec = launch.spec;
  if (!pbs::is_pbs_job(spec)) return;
  set["PBS_JOBID"] = pbs::job_id_text(job_ref(launch));
  set["PBS_JOBNAME"] = spec.name;
  set["PBS_JOBDIR"] = spec.streams.folder;
  set["PBS_QUEUE"] = set["PBS_O_QUEUE"] =
      spec.policies.partition.empty() ? "main" : spec.policies.partition;
  set["PBS_ENVIRONMENT"] =
      pbs::has_label(spec, pbs::attribute::interactive) ? "PBS_INTERACTIVE" : "PBS_BATCH";
  if (!spec.policies.account.empty()) set["PBS_ACCOUNT"] = spec.policies.account;
  set["PBS_NODENUM"] = std::to_string(placement_on(node, launch).index);
  set["PBS_TASKNUM"] = "1";
  if (launch.element) {
    set["PBS_ARRAY_ID"] = pbs::job_id_text({launch.element->array}, true);
    set["PBS_ARRAY_INDEX"] = std::to_string(launch.element->index);
  }
  for (const char* name : {"USER", "LOGNAME"}) {
    if (!has_variable(launch, name)) set[name] = launch.owner.name;
  }
  set["NCPUS"] = threads_of(spec);
  if (!has_variable(launch, "OMP_NUM_THREADS")) set["OMP_NUM_THREADS"] = threads_of(spec);
  add_torque_variables(set, launch);
}

bool is_from_enclosing_pbs_job(std::string_view entry, const JobSpec& spec) {
  constexpr std::string_view tmpdir = "TMPDIR=";
  const bool names_scratch =
      entry.starts_with(tmpdir) && entry.substr(tmpdir.size()).starts_with(scratch_prefix);
  return (names_scratch || pbs::describes_job(entry)) && !pbs::is_pbs_job(spec);
}

void PbsScratch::make(std::shared_ptr<const LaunchSpec>& launch, const std::string& node) {
  if (!needs_scratch(*launch, node)) return;
  auto folder = std::string{scratch_prefix} + std::to_string(launch->step.attempt.job) + ".XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) throw_errno("cannot create the job's TMPDIR " + folder);
  folder_ = folder;
  owner_ = launch->owner;
  // Hidden, so that `rm $TMPDIR/*` spares it. The folder is given away last.
  const auto node_file = folder + "/.nodes";
  const Fd file{::open(node_file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0400)};
  if (!file || !write_all(file.get(), node_file_text(*launch)) ||
      (must_become(owner_) && (::fchown(file.get(), owner_.uid, owner_.gid) != 0 ||
                               ::chown(folder.c_str(), owner_.uid, owner_.gid) != 0))) {
    throw_errno("cannot write the node file " + node_file);
  }

  auto furnished = std::make_shared<LaunchSpec>(*launch);
  auto& spec = furnished->spec;
  const std::string variable{labels::variable_prefix};
  pbs::set_label(spec, variable + "TMPDIR", folder);
  pbs::set_label(spec, variable + "PBS_NODEFILE", node_file);
  if (pbs::has_label(spec, pbs::attribute::sandbox)) spec.streams.folder = folder;
  launch = std::move(furnished);
}

void PbsScratch::remove() {
  if (folder_.empty()) return;
  remove_as(owner_.uid, owner_.gid, folder_);
  folder_.clear();
}

}  // namespace troupe::shepherd
