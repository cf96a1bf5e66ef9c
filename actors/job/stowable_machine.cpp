#include "actors/job/stowable_machine.hpp"

#include "protocol/records/codec.hpp"

namespace troupe {
namespace {

constexpr size_t most_terms_stowed = 16;

}  // namespace

JobMachine& StowableMachine::operator*() {
  if (held_.index() != 0) held_ = std::make_unique<JobMachine>(copy());
  return *std::get<0>(held_);
}

JobMachine StowableMachine::copy() const {
  if (held_.index() == 0) return *std::get<0>(held_);
  const auto& bytes = std::get<1>(held_);
  return decode<JobMachine>({bytes.data(), bytes.size()});
}

void StowableMachine::stow() {
  if (held_.index() != 0) return;
  const auto& machine = *std::get<0>(held_);
  if (machine.job.array || machine.terms.size() > most_terms_stowed) return;
  const auto bytes = encode_for_memory(machine);
  held_ = std::vector<char>{bytes.begin(), bytes.end()};
}

}  // namespace troupe
