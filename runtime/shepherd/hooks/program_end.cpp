#include "runtime/shepherd/hooks/program_end.hpp"

#include <algorithm>
#include <span>

#include "protocol/records/text.hpp"
#include "runtime/shepherd/system/processes.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

constexpr size_t lines_in_fault = 3;
constexpr size_t bytes_in_fault = 400;

std::string what_happened(const ProgramEnd& end, Duration timeout) {
  switch (end.how) {
    case Ending::ended: return ending_predicate(end.wait_status);
    case Ending::orphaned:
      return "lost its parent process, which " + ending_predicate(end.wait_status);
    case Ending::overdue: return "did not end within " + to_text(timeout) + " and was killed";
    case Ending::stopped: return "was stopped before its end";
    default: return "was not started: " + printable(end.cause);
  }
}

}  // namespace

std::vector<std::string> last_lines(std::string_view output, size_t count) {
  const auto all = split(output, '\n');
  std::vector<std::string> lines;
  for (const auto line : std::span{all}.last(std::min(count, all.size()))) {
    lines.push_back(printable(line));
  }
  return lines;
}

std::string fault_of(std::string_view role, const ProgramEnd& end, Duration timeout) {
  if (end.has_passed()) return {};
  const auto words = abridged(join(last_lines(end.output, lines_in_fault), " | "), bytes_in_fault);
  return "the " + std::string{role} + ' ' + what_happened(end, timeout) +
         (words.empty() ? "" : ": " + words);
}

}  // namespace troupe::shepherd
