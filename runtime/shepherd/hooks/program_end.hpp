#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocol/records/record.hpp"
#include "protocol/records/time.hpp"

namespace troupe::shepherd {

// `ended`: by itself. `unusable`: it did not start, because of its file or the machine.
// `unstarted`: nor did it, for a cause that a job can bring about. `orphaned`: the process that
// waited for it died. `overdue` and `stopped`: it was killed.
TROUPE_ENUM(Ending, ended, unusable, unstarted, orphaned, overdue, stopped)

/// What came of one run of a site's program.
struct ProgramEnd {
  Ending how = Ending::unstarted;
  int wait_status = 0;  ///< Its own if it `ended`, its parent's if it was `orphaned`.
  std::string cause;    ///< Why it did not start.
  std::string output;   ///< The end of what it wrote, but for an answer.
  uint64_t dropped_bytes = 0;
  std::string answer;  ///< Its standard output, if that was asked for.
  bool answer_is_cut = false;
  TROUPE_RECORD(ProgramEnd, how, wait_status, cause, output, dropped_bytes, answer, answer_is_cut)

  bool has_passed() const { return how == Ending::ended && wait_status == 0; }
};

/// The last `count` lines that are not empty, each `printable`.
std::vector<std::string> last_lines(std::string_view output, size_t count);

/// Empty if it passed. Otherwise like "the prolog exited with status 1: disk on fire".
std::string fault_of(std::string_view role, const ProgramEnd& end, Duration timeout);

}  // namespace troupe::shepherd
