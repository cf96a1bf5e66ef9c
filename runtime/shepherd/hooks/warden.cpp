#include "runtime/shepherd/hooks/warden.hpp"

#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

#include "protocol/records/codec.hpp"
#include "protocol/records/text.hpp"
#include "runtime/shepherd/step/keeper.hpp"
#include "runtime/shepherd/system/execution.hpp"

namespace troupe::shepherd {
namespace {

constexpr uint64_t usual_open_files = 1024;
/// For killed processes to go. The daemon waits for the answer meanwhile.
constexpr std::chrono::milliseconds warden_grace{500};

Commission read_commission(std::span<char*> arguments) {
  if (arguments.size() >= 4) {
    const auto timeout = parse_number<Duration::rep>(arguments[0]);
    const auto answer_bytes = parse_number<size_t>(arguments[1]);
    const auto leftovers = enum_named<Leftovers>(arguments[2]);
    if (timeout && answer_bytes && leftovers) {
      return {{{arguments.begin() + 3, arguments.end()}, *answer_bytes},
              Duration{*timeout},
              *leftovers};
    }
  }
  throw std::runtime_error{"troupe-shepherd is of another version than trouped; restart that"};
}

std::string prepare_site_program() {
  ::umask(022);
  limit_open_files(usual_open_files);
  std::string entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.append(*entry) += '\0';
  return entries;
}

/// Says why the program must be killed, unless it has ended.
std::optional<Ending> await_program(WatchedProgram& program, ProcessTree& tree,
                                    SignalQueue& signals, int channel, Deadline deadline) {
  for (;;) {
    const auto [output, answer] = program.watches();
    std::array<pollfd, 4> watched{{{channel, POLLIN}, {signals.fd(), POLLIN}, output, answer}};
    poll_until(watched, deadline);
    program.collect();
    const auto signal = signals.next();
    tree.reap();
    if (tree.leader_wait_status()) return std::nullopt;
    if (watched[0].revents != 0 || signal == SIGTERM) return Ending::stopped;
    if (Clock::now() >= deadline) return Ending::overdue;
  }
}

ProgramEnd carry_out(const Commission& commission, int channel) {
  const auto deadline = Clock::now() + commission.timeout;
  SignalQueue signals{SIGCHLD, SIGTERM};
  ProcessTree tree{std::nullopt};
  WatchedProgram program{tree, commission.invocation, prepare_site_program};
  const auto cut_short = await_program(program, tree, signals, channel, deadline);

  const bool spares = commission.leftovers == Leftovers::spared;
  const auto doomed = [&] {
    auto processes = tree.remaining();
    const auto has_left = [](const Process& process) { return process.session != ::getpid(); };
    if (spares) std::erase_if(processes, has_left);
    return processes;
  };
  if (cut_short || !spares) kill_all(doomed, warden_grace);
  auto end = program.end(cut_short);
  try {
    if (spares) program.discard_further_output();
  } catch (const std::runtime_error& error) {
    end.output += std::string{"\nwhat it left behind loses its output: "} + error.what();
  }
  return end;
}

}  // namespace

std::vector<std::string> warden_arguments(const Commission& commission) {
  const auto& [words, answer_bytes] = commission.invocation;
  std::vector arguments{std::to_string(commission.timeout.count()), std::to_string(answer_bytes),
                        std::string{name_of(commission.leftovers)}};
  arguments.insert(arguments.end(), words.begin(), words.end());
  return arguments;
}

void run_warden(std::span<char*> arguments, int channel) {
  ::prctl(PR_SET_NAME, "troupe-warden");
  ProgramEnd end;
  try {
    end = carry_out(read_commission(arguments), channel);
  } catch (const std::exception& error) {
    end.cause = error.what();
  }
  std::ignore = write_all(channel, encode(end));
}

}  // namespace troupe::shepherd
