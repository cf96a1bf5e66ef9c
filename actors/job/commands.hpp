#pragma once

#include "actors/job/machine.hpp"

namespace troupe {

/// A user's command to a job that is not an array.
void on_command(Turn& turn, const input::Command& command);

/// If the job has ended, answers a command that cannot revive it and returns true.
bool answer_if_ended(Turn& turn, const command::Any& command);

}  // namespace troupe
