#include "runtime/cli/following.hpp"

namespace troupe::cli {

using namespace std::chrono_literals;

void ride_out_restarts(client::Client& client, StatusLine& status) {
  constexpr Duration longest_outage = 30min;
  const auto announce = [&status, longest_outage](const std::string& cause) {
    status.clear();
    say(cause + "; jobs go on, so waiting up to " + to_text(longest_outage) + " for it to return");
  };
  client.set_patience({.retries = longest_outage, .on_outage = announce});
}

Duration Pace::next(bool output_flowed) {
  if (output_flowed) quiet_rounds_ = 0;
  return backoff(5ms, quiet_rounds_++, 200ms);
}

}  // namespace troupe::cli
