#pragma once

#include <optional>

#include "runtime/shepherd/step/job_start.hpp"
#include "runtime/shepherd/step/process_tree.hpp"

namespace troupe::shepherd {

/// All that a shepherd knows once its step is over.
struct Evidence {
  StartResult start;
  std::optional<int> wait_status;  ///< Of the first process, if that has ended.
  std::optional<StopRequest> stop;
  bool ran_out_of_memory = false;
  uint64_t memory_limit = 0;
  std::string output_loss;  ///< Why a kept stream is incomplete.
  std::string last_words;   ///< Why a runner has failed.
  bool has_foreman = false;
  std::optional<Outcome> of_tasks;  ///< As the foreman has said.
};

/// The one place that can call a step a success.
Outcome verdict(const Evidence& evidence);

}  // namespace troupe::shepherd
