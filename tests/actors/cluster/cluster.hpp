#pragma once

#include "pretend_host.hpp"
#include "protocol/interfaces/catalogue.hpp"
#include "runtime/store/engine/storage.hpp"
#include "stage.hpp"
#include "tests/support/scratch.hpp"

namespace troupe::test {

/// A job for a PretendHost.
struct Work {
  int status = 0;
  int seconds = 1;
  int cpus = 1;
  std::optional<ArraySpec> array;
  Policies policies;
};

/// The controller's actors with a real store, and agents on pretend hosts of four CPUs.
class Cluster : public Stage {
 public:
  explicit Cluster(uint64_t seed = 1, const std::vector<std::string>& nodes = {"n1"});
  ~Cluster() override { stop(); }

  /// Stops every actor and starts them again; the store and the hosts stay.
  void restart();
  /// Asks again while the answer is that something restarts, as a client does.
  JobId submit(const Work& work);
  Result<api::Done> act(JobId job, const command::Any& command, std::optional<JobId> element = {});
  std::optional<Wait> why(JobId job);

  Job job(JobId id) { return storage->find({id}).value(); }
  /// Runs until the job has ended.
  JobState outcome(JobId id);
  bool runs(JobId id);

  std::map<std::string, PretendHost> hosts;
  Scratch scratch;
  std::shared_ptr<Storage> storage;

 private:
  template <class Handle, class M>
  std::optional<typename M::Answer> ask(const Address<Handle>& to, M message);
  template <class Make>
  auto ask_jobs(Make make);

  int keys_ = 0;
};

}  // namespace troupe::test
