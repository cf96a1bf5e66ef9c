// `troupe console`.

#include <poll.h>
#include <unistd.h>

#include "runtime/cli/dispatch.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/interruption.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/console/io/couriers.hpp"
#include "runtime/console/io/terminal.hpp"
#include "runtime/console/model/console.hpp"

namespace troupe::console {
namespace {

Duration steady_time() {
  return std::chrono::floor<Duration>(std::chrono::steady_clock::now().time_since_epoch());
}

/// Until a key, an answer or a signal comes, or the picture grows old. False if the terminal is
/// gone.
bool await_news(const Couriers& couriers) {
  constexpr int tick_ms = 200;
  std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN}, {couriers.descriptor(), POLLIN}}};
  ::poll(watched.data(), watched.size(), tick_ms);
  return (watched.front().revents & (POLLHUP | POLLERR | POLLNVAL)) == 0;
}

int run(const cli::Invocation& call) {
  if (call.name != "console") {
    throw cli::UsageError{"`" + call.name + "` is a command of troupe, not of troupe-console"};
  }
  cli::Grammar{call}
      .note("In it, ? lists the keys and q quits. NO_COLOR turns colour off.")
      .parse();
  const auto home = home_to_call();
  // A wrong home is better told at once. From here on, the daemon may come and go.
  std::ignore = client::Connection{home};

  const cli::Interruption interruption;
  Terminal terminal;
  Couriers couriers{home};
  Console console;
  do {
    for (auto& [ticket, response] : couriers.collect())
      console.receive(ticket, std::move(response));
    while (const auto pressed = terminal.next_key()) console.press(*pressed);
    for (auto& errand : console.advance(terminal.size(), wall_clock(), steady_time())) {
      couriers.send(std::move(errand));
    }
    terminal.show(console.picture());
  } while (!console.is_over() && await_news(couriers) && interruption.signal() == 0);
  return interruption.signal() == 0 ? 0 : 128 + interruption.signal();
}

}  // namespace
}  // namespace troupe::console

int main(int argc, char** argv) {
  return troupe::cli::dispatch({argv + 1, argv + argc}, troupe::console::run);
}
