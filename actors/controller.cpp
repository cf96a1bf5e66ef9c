#include "actors/controller.hpp"

#include "actors/configuration_actor.hpp"
#include "actors/job/aftermath_actor.hpp"
#include "actors/job/jobs_actor.hpp"
#include "actors/node/nodes_actor.hpp"
#include "actors/node/power_actor.hpp"
#include "actors/scheduling/accounting_actor.hpp"
#include "actors/scheduling/scheduler_actor.hpp"

namespace troupe {

std::vector<ChildSpec> controller_core() {
  return {configuration_actor(), aftermath_actor(), power_actor(), nodes_actor(),
          accounting_actor(),    scheduler_actor(), jobs_actor()};
}

}  // namespace troupe
