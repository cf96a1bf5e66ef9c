#include "runtime/shepherd/step/script.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "runtime/posix/fd.hpp"
#include "runtime/shepherd/system/credentials.hpp"

namespace troupe::shepherd {
namespace {

constexpr std::string_view blanks = " \t\r";

std::string_view trimmed(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(blanks) + 1);
  return text.empty() ? text : text.substr(text.find_first_not_of(blanks));
}

}  // namespace

void write_script(const std::string& path, std::string_view script, const User& owner) {
  const Fd file{::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0700)};
  if (!file || !write_all(file.get(), script) ||
      (must_become(owner) && ::fchown(file.get(), owner.uid, owner.gid) != 0)) {
    throw_errno("cannot write the script to " + path);
  }
}

std::vector<std::string> interpreter_of(std::string_view script) {
  const auto line =
      script.starts_with("#!") ? trimmed(script.substr(2, script.find('\n') - 2)) : "";
  if (line.empty()) return {"/bin/sh"};
  const auto program = line.substr(0, line.find_first_of(blanks));
  // As on Linux, all that follows is one argument.
  const auto argument = trimmed(line.substr(program.size()));
  if (argument.empty()) return {std::string{program}};
  return {std::string{program}, std::string{argument}};
}

}  // namespace troupe::shepherd
