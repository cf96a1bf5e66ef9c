#pragma once

#include <array>
#include <functional>
#include <optional>
#include <stdexcept>

#include "runtime/shepherd/hooks/program_end.hpp"
#include "runtime/shepherd/step/process_tree.hpp"
#include "runtime/shepherd/system/descriptors.hpp"

namespace troupe::shepherd {

struct Invocation {
  std::vector<std::string> words;  ///< The program's path, then its arguments.
  /// How much of its standard output is kept as an answer. With 0, that is ordinary output.
  size_t answer_bytes = 0;
};

/// For a preparation to throw if the fault lies with the machine.
struct Unusable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One run of a site's program, as the single-threaded process that starts it sees it. The tree's
/// leader only waits for the program, which has a process group of its own. So a program that kills
/// its parent or its group harms no one else, and its last words are not lost.
class WatchedProgram {
 public:
  /// `prepare` runs in the leader, and gives the program's environment as entries that each end
  /// with a NUL. It may block or throw. All signals must be blocked.
  WatchedProgram(ProcessTree& tree, const Invocation& invocation,
                 const std::function<std::string()>& prepare);

  std::array<pollfd, 2> watches() const;
  /// Reads a block from each of its streams. False if there was none.
  bool collect();

  /// Once the leader has ended or been killed. `if_cut_short` says why the caller killed it.
  ProgramEnd end(std::optional<Ending> if_cut_short);

  /// Leaves a process to read its output for as long as anything holds that open, so that what the
  /// program has left behind does not die of SIGPIPE.
  void discard_further_output() const;

 private:
  void keep_output(std::string_view bytes);
  void keep_answer(std::string_view bytes);

  const ProcessTree& tree_;
  size_t answer_bytes_;
  Fd result_;
  Fd output_;
  Fd answer_;
  ProgramEnd end_;
};

}  // namespace troupe::shepherd
