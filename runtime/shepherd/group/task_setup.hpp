#pragma once

#include "runtime/shepherd/step/foreman_seat.hpp"

namespace troupe::shepherd {

/// A task with nothing left to interpolate.
struct ReadyTask {
  std::vector<std::string> command;
  std::string folder;       ///< To start in.
  std::string environment;  ///< NAME=value entries, each ended by a NUL.
};

/// Makes the folders that Nomad's tasks count on. Throws.
void lay_out_folders(const ForemanSeat& seat);

/// Makes the task's logs and writes its files. Throws.
ReadyTask set_up_task(const ForemanSeat& seat, const Task& task);

/// What to execute for `command`: a file of the task's, which is made executable, or else `command`
/// itself, to be looked for in PATH.
std::string find_program(const ForemanSeat& seat, const Task& task, const std::string& command);

}  // namespace troupe::shepherd
