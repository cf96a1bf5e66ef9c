#include "runtime/daemon/process/notify.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "protocol/records/text.hpp"

namespace troupe {
namespace {

std::optional<int> named_descriptor(int argc, char** argv) {
  constexpr std::string_view joined = "--notify-fd=";
  for (int i = 1; i < argc; ++i) {
    const std::string_view word = argv[i];
    if (word == "--notify-fd" && i + 1 < argc) return parse_number<int>(argv[i + 1]);
    if (word.starts_with(joined)) return parse_number<int>(word.substr(joined.size()));
  }
  return std::nullopt;
}

std::string lines_after(std::string_view prefix, std::string_view text) {
  std::string lines;
  while (!text.empty()) {
    const auto line = text.substr(0, text.find('\n'));
    lines.append(prefix).append(line) += '\n';
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

}  // namespace

StartupNotice::StartupNotice(int argc, char** argv) {
  // A child that inherited the descriptor would keep the starter waiting for its end.
  const auto fd = named_descriptor(argc, argv);
  if (fd && ::fcntl(*fd, F_SETFD, FD_CLOEXEC) == 0) starter_.reset(*fd);
}

void StartupNotice::warn(std::string_view warning) { tell(lines_after("warning: ", warning)); }

void StartupNotice::ready() {
  manager_.tell("READY=1");
  if (starter_) tell("ready\n");
  starter_.reset();
}

void StartupNotice::fail(std::string_view error) {
  tell(lines_after("", error));
  starter_.reset();
}

void StartupNotice::tell(std::string_view text) {
  // If nobody listens any more, there is nobody to tell of that either.
  (void)write_all(starter_ ? starter_.get() : STDERR_FILENO, text);
}

}  // namespace troupe
