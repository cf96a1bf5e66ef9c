#include "runtime/simulation/world/program.hpp"

#include "protocol/records/text.hpp"

namespace troupe::simulation {

Payload payload_of(const Program& program) {
  return {.tasks{
      {.command{"pretend", std::to_string(program.runs_for.count()),
                std::string{name_of(program.finale)}, std::string{name_of(program.on_term)}}}}};
}

Program program_in(const Payload& payload) {
  const auto& words = payload.tasks.at(0).command;
  if (words.at(0) != "pretend") return {};
  return {Duration{parse_number<int64_t>(words.at(1)).value()},
          enum_named<Finale>(words.at(2)).value(), enum_named<OnTerm>(words.at(3)).value()};
}

}  // namespace troupe::simulation
