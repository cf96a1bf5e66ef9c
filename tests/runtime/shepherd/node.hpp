#pragma once

#include <boost/test/unit_test.hpp>
#include <map>
#include <mutex>
#include <set>

#include "runtime/host/launcher_process.hpp"
#include "tests/support/as_root.hpp"
#include "tests/support/eventually.hpp"
#include "tests/support/scratch.hpp"

namespace troupe {

inline std::ostream& operator<<(std::ostream& out, JobState state) { return out << name_of(state); }
inline std::ostream& operator<<(std::ostream& out, StepPhase phase) {
  return out << name_of(phase);
}

}  // namespace troupe

namespace troupe::test {

/// Waits in a job until the test creates the file `go`.
inline const std::string gate = "until [ -e go ]; do sleep 0.02; done; ";
inline const User nobody{65534, 65534, "nobody"};

bool is_alive(pid_t pid);
/// Returns once it is dead.
void kill_process(pid_t pid);

// Preconditions.
boost::test_tools::assertion_result with_memory_limits(boost::unit_test::test_unit_id);

/// A real launcher on a scratch spool, with all that it has said. Jobs run in the scratch folder.
class Node {
 public:
  Node();
  ~Node();

  void start_launcher();
  void start_launcher_without_cgroups();
  void kill_launcher();
  void send(const launcher::Command& command) { launcher->send(command); }

  /// A new job whose streams the node keeps.
  LaunchSpec job(Payload payload);
  LaunchSpec command(std::vector<std::string> words);
  LaunchSpec shell(const std::string& line) { return command({"/bin/sh", "-c", line}); }

  StepId launch(const LaunchSpec& spec);
  /// Waits for a report of that phase or a later one.
  StepReport reaches(const StepId& step, StepPhase phase);
  Outcome outcome(const StepId& step);
  Outcome run(const LaunchSpec& spec) { return outcome(launch(spec)); }
  /// Runs a job that must succeed, and gives its standard output.
  std::string output_of(const LaunchSpec& spec);

  StepReport inspect(const StepId& step);
  Survey survey();
  Result<OutputChunk> read(OutputQuery query);
  std::string kept(const StepId& step, OutputStream stream, uint64_t offset = 0);
  /// Gives the tag for `delivered`.
  uint64_t deliver(Delivery delivery);
  Result<ReturnDelivery> delivered(uint64_t tag);
  std::vector<std::string> stuck();
  std::vector<StepPhase> phases_reported(const StepId& step);

  /// The numbers on the line that a job writes to this file.
  std::vector<pid_t> pids_in(std::string_view file) const;
  std::string spool_file(std::string_view folder, const StepId& step) const;

  Scratch scratch;
  std::string spool = scratch / "spool";
  std::string node_name = "n2";  ///< Of the next launcher.
  int64_t cpus = 0;              ///< What the next launcher offers.
  std::unique_ptr<LauncherProcess> launcher;

 private:
  void on_notice(launcher::Notice notice);
  void await(const std::function<bool()>& condition);

  JobId last_job_ = 0;
  uint64_t last_tag_ = 0;
  std::set<StepId> launched_;

  std::mutex mutex_;
  std::map<StepId, std::vector<StepReport>> reports_;
  std::optional<Survey> survey_;
  std::vector<std::string> stuck_;
  std::map<uint64_t, Result<OutputChunk>> outputs_;
  std::map<uint64_t, Result<ReturnDelivery>> returns_;
};

}  // namespace troupe::test
