#include "runtime/cli/doctor/judgement.hpp"

#include <algorithm>
#include <array>

#include "protocol/records/text.hpp"

namespace troupe::cli::doctor {
namespace {

constexpr Duration notable_skew = std::chrono::seconds{2};
constexpr Duration grave_skew = std::chrono::minutes{1};

struct WarningKind {
  std::string_view mark;
  const char* check;
  const char* remedy;
};

/// For the warnings that `troupe nodes` shows. The first whose mark is in the text applies.
constexpr auto warning_kinds = std::to_array<WarningKind>({
    {"cgroup", "cgroups",
     "run the daemon as root from Troupe's systemd units, or in a cgroup delegated to its user"},
    {"is declared with", "configuration", "correct its [[nodes]] entry, or its daemon's flags"},
    {"in no partition", "configuration", "add it to a partition's nodes"},
    {"GPU", "gpus", "load the GPUs' driver and restart the daemon, or declare them with --gpus"},
    {"", "nodes", "see `troupe node show NAME`"},
});

Finding finding_from(const std::string& warning) {
  const auto* kind = std::ranges::find_if(warning_kinds, [&](const WarningKind& each) {
    return warning.find(each.mark) != std::string::npos;
  });
  return {Severity::warning, kind->check, warning, kind->remedy};
}

Duration doubt_of(const Reading& reading) { return (reading.answered_at - reading.asked_at) / 2; }

Duration offset_of(const Reading& reading) {
  return reading.checkup.clock - (reading.asked_at + doubt_of(reading));
}

std::optional<Finding> clock_skew(const Reading& node, const Reading& controller) {
  const auto skew = offset_of(node) - offset_of(controller);
  // A slow answer is no skew.
  const auto at_least = std::chrono::abs(skew) - doubt_of(node) - doubt_of(controller);
  if (at_least < notable_skew) return std::nullopt;
  const Duration rounded = std::chrono::round<std::chrono::seconds>(std::chrono::abs(skew));
  return Finding{at_least < grave_skew ? Severity::warning : Severity::problem, "clock",
                 "its clock is " + to_text(rounded) +
                     (skew > Duration{} ? " ahead of" : " behind") + " the controller's",
                 "synchronise both, as with chrony or systemd-timesyncd"};
}

std::optional<Finding> absence_of(const NodeStatus& node) {
  const auto& record = node.record;
  if (node.liveness == Liveness::responding || record.power != Power::on) return std::nullopt;
  if (!record.has_joined) {
    return Finding{Severity::warning, "nodes", "it is declared, but has never joined",
                   "start its daemon with --join, or take it out of the configuration"};
  }
  // Whoever drained it knows.
  return Finding{record.intent == Intent::open ? Severity::problem : Severity::warning, "nodes",
                 "it is unreachable (" + std::string{name_of(node.liveness)} + ')',
                 "run `troupe doctor` on it; if it is gone for good, `troupe node remove NAME`"};
}

}  // namespace

checkup::Findings skew_between(const Reading& node, const Reading& controller) {
  checkup::Findings findings;
  if (node.checkup.version != controller.checkup.version) {
    findings.push_back({Severity::warning, "version",
                        "it runs Troupe " + node.checkup.version + ", and the controller " +
                            controller.checkup.version,
                        "upgrade the older, and restart its daemon; running jobs go on"});
  } else if (node.checkup.config_hash != controller.checkup.config_hash) {
    findings.push_back({Severity::warning, "configuration",
                        "its configuration is not the controller's",
                        "look again after a heartbeat; if that lasts, restart its daemon"});
  }
  if (auto skew = clock_skew(node, controller)) findings.push_back(std::move(*skew));
  return findings;
}

checkup::Findings troubles_of(const NodeStatus& node) {
  checkup::Findings findings;
  if (auto absence = absence_of(node)) findings.push_back(std::move(*absence));
  if (node.record.health == Health::quarantined) {
    findings.push_back({Severity::problem, "nodes", "it takes no work: " + node.detail,
                        "remove the cause, and it returns by itself"});
  }
  if (node.failed_boots > 0) {
    findings.push_back({Severity::warning, "nodes",
                        "it has failed " + counted(node.failed_boots, "boot") + " in a row",
                        "see `troupe node show NAME`, and try its pool's resume program by hand"});
  }
  for (const auto& warning : node.record.facts.warnings) findings.push_back(finding_from(warning));
  return findings;
}

}  // namespace troupe::cli::doctor
