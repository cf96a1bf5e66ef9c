#pragma once

#include <map>
#include <set>

#include "runtime/checkup/checkup.hpp"

namespace troupe::cli::doctor {

using checkup::Finding;
using checkup::Severity;

/// Where something was found: on a node, on the controller, or with neither on this machine.
struct Site {
  std::optional<std::string> node;
  bool is_controller = false;
};

struct FindingView : Finding {
  std::vector<std::string> nodes;
  bool controller = false;
  TROUPE_RECORD(FindingView, severity, check, nodes, controller, message, remedy)
};

struct Report {
  bool ok = true;  ///< No finding is a problem.
  std::string home;
  uint64_t nodes_examined = 0;
  std::vector<FindingView> findings;  ///< The gravest first.
  TROUPE_RECORD(Report, ok, home, nodes_examined, findings)

  std::string text() const;
};

/// Gathers findings. Like nodes have like faults, so each is kept once, with all its nodes.
class Diagnosis {
 public:
  void add(const Site& site, const Finding& finding);
  void add_all(const Site& site, const checkup::Findings& findings);
  void count_node() { ++nodes_examined_; }

  Report report(std::string home) const;

 private:
  struct Sites {
    std::set<std::string> nodes;
    bool controller = false;
  };

  std::map<std::tuple<Severity, std::string, std::string, std::string>, Sites> found_;
  uint64_t nodes_examined_ = 0;
};

}  // namespace troupe::cli::doctor
