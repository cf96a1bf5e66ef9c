#include <unistd.h>

#include <cstring>

#include "runtime/cli/commands.hpp"
#include "runtime/cli/daemon_process.hpp"

namespace troupe::cli::commands {
namespace {

[[noreturn]] void become(const std::string& sibling, const Invocation& call) {
  std::vector<std::string> words{programs_folder() + '/' + sibling, call.name};
  words.insert(words.end(), call.words.begin(), call.words.end());
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (auto& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  ::execv(arguments.front(), arguments.data());
  const int error = errno;
  throw std::runtime_error{"cannot start " + words.front() + ": " + std::strerror(error) +
                           "; it must be installed beside troupe"};
}

}  // namespace

int in_lab(const Invocation& call) { become("troupe-lab", call); }
int in_daemon(const Invocation& call) { become("trouped", call); }

}  // namespace troupe::cli::commands
