#include "runtime/slurm/batch/admission.hpp"

#include "config/scan.hpp"
#include "runtime/cli/partitions.hpp"
#include "runtime/client/errors.hpp"
#include "runtime/slurm/common/front.hpp"

namespace troupe::slurm {
namespace {

struct Verdict {
  std::string_view cause;  ///< A part of the daemon's message.
  std::string_view slurms_words;
};

constexpr std::string_view bad_account =
    "Invalid account or account/partition combination specified";
constexpr std::string_view over_policy =
    "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)";

/// The first that fits counts.
constexpr Verdict verdicts[]{
    {"there is no partition", "Invalid partition name specified"},
    {"there is no account", bad_account},
    {"may not use the account", bad_account},
    {"there is no QOS", "Invalid qos specification"},
    {"may not use the QOS", "Invalid qos specification"},
    {"there is no reservation", "Requested reservation is invalid"},
    {" ended at ", "Requested reservation is invalid"},
    {" is not for ", "Access denied to requested reservation"},
    {"allows a time limit", "Requested time limit is invalid (missing or exceeds some limit)"},
    {"there has never been a job", "Job dependency problem"},
    {" is unknown: ", "Job dependency problem"},
    {" licence", "Invalid license specification"},
    {"it needs a node with the ", "Invalid feature specification"},
    {"it needs a node named ", "Invalid node name specified"},
    {"never start: it", "Requested node configuration is not available"},
};

std::string_view verdict_on(const client::Refused& refusal) {
  for (const auto& [cause, slurms_words] : verdicts) {
    if (config::contains(refusal.what(), cause)) return slurms_words;
  }
  if (refusal.kind == RefusalKind::forbidden) return "Access/permission denied";
  return refusal.kind == RefusalKind::over_limit ? over_policy : "Unspecified error";
}

/// The daemon would take any name on a cluster that has no partitions.
void settle_stand_in(client::Client& client, std::string& partitions) {
  if (partitions.empty()) return;
  const auto config = client.call(api::Ping{}).config;
  if (auto fault = cli::fault_in_partitions(partitions, config)) {
    throw client::Refused{{RefusalKind::not_found, std::move(*fault)}};
  }
  if (config.partitions.empty()) partitions.clear();
}

}  // namespace

api::Accepted admit(client::Client& client, config::Submission submission, std::string_view lead) {
  try {
    settle_stand_in(client, submission.spec.policies.partition);
    return client.call(api::Submit{std::move(submission.spec), std::move(submission.payload),
                                   std::move(submission.key), submission.dry_run});
  } catch (const client::Refused& refusal) {
    if (refusal.kind == RefusalKind::unavailable) throw;
    remark(std::string{"error: "} + refusal.what());
    throw Failure{error_text(std::string{lead}.append(": ").append(verdict_on(refusal)))};
  }
}

}  // namespace troupe::slurm
