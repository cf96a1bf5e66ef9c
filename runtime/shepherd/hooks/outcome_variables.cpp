#include "runtime/shepherd/hooks/outcome_variables.hpp"

#include <sys/wait.h>

namespace troupe::shepherd {

std::vector<std::pair<std::string, std::string>> outcome_variables(const Outcome& outcome) {
  // Slurm's codes are a wait status and its two halves. They follow from the one exit code, so
  // they too are zero only after a success.
  const int code = exit_code(outcome);
  const int signal = code == 0 ? 0 : outcome.signal.value_or(0);
  const int status = signal == 0 ? code : 0;
  const auto wait_status = std::to_string(W_EXITCODE(status, signal));
  return {{"TROUPE_JOB_STATE", std::string{name_of(outcome.state)}},
          {"TROUPE_JOB_EXIT_CODE", std::to_string(code)},
          {"TROUPE_JOB_DETAIL", outcome.detail},
          {"SLURM_JOB_EXIT_CODE", wait_status},
          {"SLURM_JOB_DERIVED_EC", wait_status},
          {"SLURM_JOB_EXIT_CODE2", std::to_string(status) + ':' + std::to_string(signal)}};
}

}  // namespace troupe::shepherd
