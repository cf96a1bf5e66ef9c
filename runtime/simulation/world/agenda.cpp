#include "runtime/simulation/world/agenda.hpp"

namespace troupe::simulation {

bool Agenda::run_next() {
  if (next_due() > now_) return false;
  actions_.extract(actions_.begin()).mapped()();
  return true;
}

void Agenda::on_message() {
  if (!is_stirred_ || ambushes_.front().messages_left-- > 0) return;
  is_stirred_ = false;
  at(now_, std::move(ambushes_.front().action));
  ambushes_.pop_front();
}

}  // namespace troupe::simulation
