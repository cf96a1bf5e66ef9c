#pragma once

#include <functional>

#include "actors/job/machine.hpp"

namespace troupe {

/// The inputs that wait while a job's last events go to disk. It stays small because like inputs
/// merge, which also lets a busy array start many elements with one write.
class JobInbox {
 public:
  struct Letter {
    input::Any input;
    std::function<void(Result<api::Done>)> answer;  ///< For a command.
  };

  void add(input::Any input);
  /// Refuses the command if too many are waiting.
  void add(input::Command command, std::function<void(Result<api::Done>)> answer);
  void refuse_commands(const Refusal& refusal);

  bool empty() const { return letters_.empty(); }
  Letter take();

 private:
  std::vector<Letter> letters_;
};

}  // namespace troupe
