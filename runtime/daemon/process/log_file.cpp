#include "runtime/daemon/process/log_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>

namespace troupe {

void LogFile::append(std::string_view line) {
  if (!file_) open();
  if (bytes_ > 0 && bytes_ + line.size() > max_bytes_) rotate();
  if (file_ && write_all(file_.get(), line)) bytes_ += line.size();
}

void LogFile::open() {
  file_.reset(::open(path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  struct stat status {};
  bytes_ = file_ && ::fstat(file_.get(), &status) == 0 ? status.st_size : 0;
}

void LogFile::rotate() {
  const auto previous = path_ + ".1";
  std::rename(previous.c_str(), (path_ + ".2").c_str());
  std::rename(path_.c_str(), previous.c_str());
  open();
}

}  // namespace troupe
