#include "actors/agent/agent_actor.hpp"

#include "actors/agent/executor_actor.hpp"
#include "actors/agent/session_actor.hpp"

namespace troupe {

std::vector<ChildSpec> agent_core(const NodeFacts& facts, const Address<EntranceHandle>& entrance,
                                  std::vector<ChildSpec> host) {
  host.push_back(executors_actor(facts.name));
  host.push_back(session_actor(facts, entrance));
  return host;
}

ChildSpec agent_supervisor(const std::string& node, std::vector<ChildSpec> children) {
  return supervisor(at::agent(node).path, {.strategy = RestartPolicy::Strategy::rest_for_one},
                    std::move(children));
}

}  // namespace troupe
