#include "runtime/shepherd/group/task_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "protocol/records/text.hpp"
#include "runtime/shepherd/spool/stream_files.hpp"
#include "runtime/shepherd/system/beneath.hpp"
#include "runtime/shepherd/system/descriptors.hpp"

namespace troupe::shepherd {
namespace {

constexpr const char* log_folder = "alloc/logs/";

}  // namespace

TaskLog::TaskLog(const Fd& folder, const std::string& task, OutputStream stream,
                 const LogRule& rule)
    : folder_{folder}, stem_{(task + ".std").append(name_of(stream)) + '.'}, rule_{rule} {
  const auto logs = open_beneath(folder_, log_folder, O_RDONLY | O_DIRECTORY);
  if (!logs) return;
  for (const auto& name : names_in(path_through(logs))) {
    if (!name.starts_with(stem_)) continue;
    number_ = std::max(number_, parse_number<uint64_t>(name.substr(stem_.size())).value_or(0));
  }
}

void TaskLog::open() {
  file_ = create_beneath(folder_, log_folder + stem_ + std::to_string(number_), 0644);
  file_bytes_ = std::max<off_t>(::lseek(file_.get(), 0, SEEK_END), 0);
}

void TaskLog::append(std::string_view bytes) {
  try {
    if (DiskRoom::at(path_through(folder_)).is_short()) {
      throw std::runtime_error{"the node's disk is full"};
    }
    if (!file_) open();
    while (!bytes.empty()) {
      while (file_bytes_ >= std::max<uint64_t>(rule_.file_bytes, 1)) rotate();
      const auto part = bytes.substr(0, std::max<uint64_t>(rule_.file_bytes - file_bytes_, 1));
      if (!write_all(file_.get(), part)) throw_errno("cannot write");
      file_bytes_ += part.size();
      bytes.remove_prefix(part.size());
    }
  } catch (const std::runtime_error& error) {
    loss_ = error.what();
    file_.reset();
  }
}

void TaskLog::rotate() {
  ++number_;
  const auto logs = open_beneath(folder_, log_folder, O_PATH | O_DIRECTORY);
  if (logs && number_ >= rule_.files) {
    ::unlinkat(logs.get(), (stem_ + std::to_string(number_ - rule_.files)).c_str(), 0);
  }
  open();
}

}  // namespace troupe::shepherd
