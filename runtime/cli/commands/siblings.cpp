// The commands that other programs carry out, because `troupe` lacks their libraries.

#include <unistd.h>

#include <cstring>

#include "runtime/cli/commands.hpp"
#include "runtime/posix/pointers.hpp"
#include "runtime/posix/whereabouts.hpp"

namespace troupe::cli::commands {
namespace {

[[noreturn]] void hand_over(const std::string& program, const Invocation& call) {
  std::vector<std::string> words{programs_folder() + '/' + program, call.name};
  words.insert(words.end(), call.words.begin(), call.words.end());
  const auto arguments = as_pointers(words);
  ::execv(arguments.front(), arguments.data());
  const int error = errno;
  throw std::runtime_error{"cannot start " + words.front() + ": " + std::strerror(error) +
                           "; it must be installed beside troupe"};
}

}  // namespace

int in_lab(const Invocation& call) { hand_over("troupe-lab", call); }

int in_daemon(const Invocation& call) { hand_over("trouped", call); }

int console(const Invocation& call) { hand_over("troupe-console", call); }

}  // namespace troupe::cli::commands
