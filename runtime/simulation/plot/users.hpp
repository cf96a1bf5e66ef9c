#pragma once

#include <set>

#include "runtime/simulation/plot/client.hpp"
#include "runtime/simulation/plot/scenario.hpp"

namespace troupe::simulation {

/// Submit jobs and act on them, and check that what they are told is on disk by then.
class Users {
 public:
  /// Plans their deeds for the scenario's storm.
  Users(World& world, Client& client, const Scenario& scenario);

  /// A held job waits for its owner, and rightly so.
  void release_held_jobs();
  /// One job for each node, which only that node can run and which must be accepted.
  void ask_for_each_node();
  /// One of those that has ended otherwise than in success.
  std::optional<std::string> disappointment() const;

  uint64_t jobs_accepted() const { return ids_.size(); }

 private:
  void submit(const User& user, const api::Submit& request, const Client::Then& then);
  void on_accepted(const User& user, const api::Submit& request, JobId id);
  void submit_any();
  void act_on_any();
  void act(const Job& job, const std::string& verb, const command::Any& command,
           Client::Then then = {});
  void cancel(const Job& job);
  std::string new_key() { return "key " + std::to_string(++keys_); }

  World& world_;
  Client& client_;
  const Scenario& scenario_;
  uint64_t keys_ = 0;
  std::map<std::string, JobId> ids_;  ///< By key.
  std::vector<JobRef> known_;         ///< Elements too.
  std::set<JobId> requeued_;          ///< An array stands for its elements.
  std::vector<JobId> pinned_;
};

}  // namespace troupe::simulation
