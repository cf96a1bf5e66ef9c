#pragma once

#include <boost/test/unit_test.hpp>

#include "pretend_host.hpp"
#include "pretend_programs.hpp"
#include "protocol/interfaces/catalogue.hpp"
#include "runtime/simulation/stage.hpp"
#include "runtime/store/engine/storage.hpp"
#include "tests/support/scratch.hpp"

BOOST_TEST_DONT_PRINT_LOG_VALUE(troupe::JobState)
BOOST_TEST_DONT_PRINT_LOG_VALUE(troupe::WaitReason)
BOOST_TEST_DONT_PRINT_LOG_VALUE(troupe::Power)

namespace troupe::test {

/// A few, unless TROUPE_TEST_SEEDS says more.
uint64_t seeds_to_try();

/// A job for a PretendHost.
struct Work {
  int status = 0;
  int seconds = 1;
  int cpus = 1;  ///< On each node.
  uint32_t nodes = 1;
  std::optional<ArraySpec> array;
  Policies policies;
};

/// The controller's actors with a real store, and agents on pretend hosts of four CPUs.
class Cluster : public simulation::Stage {
 public:
  explicit Cluster(uint64_t seed = 1, const std::vector<std::string>& nodes = {"n1"});
  ~Cluster() override { stop(); }

  /// Stops every actor and starts them again; the store and the hosts stay.
  void restart();
  /// Starts a host's daemon, unless it runs.
  void boot(const std::string& node);
  /// Stops a host's daemon. Its processes stay, unless it is rebooted too.
  void halt(const std::string& node);
  void configure(const std::function<void(ClusterConfig&)>& change);
  Result<api::Done> command(const std::string& node, const node_command::Any& command);
  std::vector<NodeStatus> nodes();
  NodeStatus node(const std::string& name);

  /// Asks again while the answer is that something restarts, as a client does.
  JobId submit(const Work& work);
  Result<api::Done> act(JobId job, const command::Any& command, std::optional<JobId> element = {});
  std::optional<Wait> why(JobId job);

  Job job(JobId id) { return storage->find({id}).value(); }
  /// Runs until the job has ended.
  JobState outcome(JobId id);
  bool runs(JobId id);

  std::map<std::string, PretendHost> hosts;
  PretendSite site;
  Scratch scratch;
  std::shared_ptr<Storage> storage;

 private:
  template <class Handle, class M>
  std::optional<typename M::Answer> ask(const Address<Handle>& to, M message);
  template <class Handle, class Make>
  auto insist(const Address<Handle>& to, Make make);
  void start_agent(const std::string& node);

  int keys_ = 0;
};

}  // namespace troupe::test
