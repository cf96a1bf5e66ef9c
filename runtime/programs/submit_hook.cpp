#include "runtime/programs/submit_hook.hpp"

#include <sys/wait.h>

#include "config/diagnostic.hpp"
#include "protocol/records/text.hpp"
#include "runtime/programs/job_document.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe {
namespace {

constexpr size_t most_remarks = 20;
constexpr size_t remark_bytes = 1000;

std::vector<std::string> remarks_of(const ProgramEnd& end) {
  auto lines = shepherd::last_lines(end.output, most_remarks);
  for (auto& line : lines) line = shepherd::abridged(line, remark_bytes);
  return lines;
}

SubmitRuling broken(const std::string& fault) {
  return {.spec = Refusal{RefusalKind::wrong_state,
                          fault + "; the job is refused, and an administrator must see to the "
                                  "program of [hooks] submit"},
          .hook_is_broken = true};
}

}  // namespace

void hand_over_job(ProgramCall& call, const User& owner, const api::Submit& request) {
  call.input = job_document(owner, request);
  // Room to print the whole job again, with every character beyond ASCII escaped.
  call.commission.invocation.answer_bytes = 3 * call.input.size() + (size_t{1} << 20);
}

SubmitRuling ruling_of(const ProgramEnd& end, Duration timeout, const User& owner,
                       const api::Submit& request) {
  if (end.how != shepherd::Ending::ended || WIFSIGNALED(end.wait_status)) {
    return broken(fault_of("submit hook", end, timeout));
  }
  if (!end.has_passed()) {
    auto reason = join(remarks_of(end), "; ");
    if (reason.empty()) {
      reason = "the submit hook refused the job, with status " +
               std::to_string(WEXITSTATUS(end.wait_status)) + " and no reason";
    }
    return {.spec = Refusal{RefusalKind::forbidden, std::move(reason)}};
  }
  if (end.answer_is_cut) {
    return broken("the submit hook printed more than " + size_text(end.answer.size()));
  }
  try {
    const bool is_silent = end.answer.find_first_not_of(" \t\r\n") == std::string::npos;
    return {is_silent ? request.spec : with_changes(owner, request, end.answer), remarks_of(end)};
  } catch (const config::InputError& error) {
    return broken(std::string{"the submit hook's answer is unusable: "} + error.what());
  }
}

}  // namespace troupe
