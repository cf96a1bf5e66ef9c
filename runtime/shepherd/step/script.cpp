#include "runtime/shepherd/step/script.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "runtime/posix/fd.hpp"
#include "runtime/shepherd/system/credentials.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

constexpr std::string_view blanks = " \t\r";

std::string_view trimmed(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(blanks) + 1);
  return text.empty() ? text : text.substr(text.find_first_not_of(blanks));
}

/// Empty unless writing `bytes` over it would make it as good as new, whatever the last job did.
Fd open_if_untouched(const std::string& path, const User& owner, size_t bytes) {
  Fd file{::open(path.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
  struct stat info {};
  const bool is_fit = file && ::fstat(file.get(), &info) == 0 &&
                      info.st_mode == (S_IFREG | S_IRWXU) && info.st_nlink == 1 &&
                      info.st_uid == owner.uid && std::cmp_less_equal(info.st_size, bytes);
  return is_fit ? std::move(file) : Fd{};
}

}  // namespace

ScriptFile::ScriptFile(const Spool& spool)
    : spool_{spool}, spare_path_{spool.spare_script_file(random_name())} {}

ScriptFile::~ScriptFile() {
  if (has_spare_) ::unlink(spare_path_.c_str());
}

void ScriptFile::write(const StepId& step, std::string_view script, const User& owner) {
  path_ = spool_.script_file(step);
  Fd file;
  if (std::exchange(has_spare_, false)) {
    file = open_if_untouched(spare_path_, owner, script.size());
    if (!file || ::rename(spare_path_.c_str(), path_.c_str()) != 0) {
      file.reset();
      ::unlink(spare_path_.c_str());
    }
  }
  if (!file) file.reset(::open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRWXU));
  if (!file || !write_all(file.get(), script) ||
      (must_become(owner) && ::fchown(file.get(), owner.uid, owner.gid) != 0)) {
    throw_errno("cannot write the script to " + path_);
  }
}

void ScriptFile::set_aside() {
  if (path_.empty()) return;
  has_spare_ = ::rename(path_.c_str(), spare_path_.c_str()) == 0;
  has_spare_ ? path_.clear() : remove();
}

void ScriptFile::remove() {
  if (!path_.empty()) ::unlink(std::exchange(path_, {}).c_str());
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
