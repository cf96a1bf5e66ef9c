#pragma once

#include "actors/job/machine.hpp"

namespace troupe {

/// A user's command to a job that is not an array.
void on_command(Turn& turn, const input::Command& command);

/// If the job has ended, answers a command that cannot revive it and returns true.
bool answer_if_ended(Turn& turn, const command::Any& command);

/// True if the job's hold is an administrator's, and the release is not.
bool refuse_if_bound(Turn& turn, const command::Release& release);

}  // namespace troupe
