#include "runtime/cli/doctor/diagnosis.hpp"

#include <algorithm>

#include "config/host_list.hpp"
#include "protocol/records/text.hpp"

namespace troupe::cli::doctor {
namespace {

std::string paragraph_about(const FindingView& finding) {
  std::vector<std::string> sites;
  if (finding.controller) sites.emplace_back("the controller");
  if (!finding.nodes.empty()) sites.push_back(config::compress_host_list(finding.nodes));
  const auto where = sites.empty() ? "" : " on " + join(sites, " and ");
  return std::string{name_of(finding.severity)} + ": " +
         printable(finding.check + where + ": " + finding.message) +
         "\n  To do: " + printable(finding.remedy) + '\n';
}

}  // namespace

std::string Report::text() const {
  std::string text;
  for (const auto& finding : findings) text += paragraph_about(finding);
  const auto number_of = [&](Severity severity) {
    const auto count = std::ranges::count(findings, severity, &Finding::severity);
    return count == 0 ? "no " + std::string{name_of(severity)} + 's'
                      : counted(count, name_of(severity));
  };
  return text + (text.empty() ? "" : "\n") + "Examined " + printable(home) + " and " +
         counted(nodes_examined, "node") + ": " + number_of(Severity::problem) + ", " +
         number_of(Severity::warning) + ".\n";
}

void Diagnosis::add(const Site& site, const Finding& finding) {
  auto& sites = found_[{finding.severity, finding.check, finding.message, finding.remedy}];
  if (site.node) sites.nodes.insert(*site.node);
  sites.controller = sites.controller || site.is_controller;
}

void Diagnosis::add_all(const Site& site, const checkup::Findings& findings) {
  for (const auto& finding : findings) add(site, finding);
}

Report Diagnosis::report(std::string home) const {
  Report report{.home = std::move(home), .nodes_examined = nodes_examined_};
  for (const auto& [finding, sites] : found_) {
    const auto& [severity, check, message, remedy] = finding;
    FindingView view{{severity, check, message, remedy},
                     {sites.nodes.begin(), sites.nodes.end()},
                     sites.controller};
    std::ranges::sort(view.nodes, config::in_host_order);
    report.ok = report.ok && severity != Severity::problem;
    report.findings.push_back(std::move(view));
  }
  return report;
}

}  // namespace troupe::cli::doctor
