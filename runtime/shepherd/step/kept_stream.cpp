#include "runtime/shepherd/step/kept_stream.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "runtime/shepherd/system/credentials.hpp"

namespace troupe::shepherd {
namespace {

using namespace std::chrono_literals;

constexpr size_t copy_bytes = size_t{64} << 10;
/// Long enough for a daemon to restart.
constexpr Duration reader_patience = 60s;
/// Long enough for the streams of jobs that have just ended to be purged.
constexpr Duration room_patience = 15s;
/// A live reader shows itself more often than this.
constexpr Duration hurried_patience = 5s;

constexpr const char* disk_is_full = "its disk is full, or nearly";

}  // namespace

void KeptStream::open(const Spool& spool, const StepId& step, OutputStream stream,
                      const User& owner) {
  spool_ = &spool;
  files_ = spool.output_files(step, stream);
  files_.remove();  // A new cluster on an old spool counts its jobs from 1 again.
  pipe_ = Pipe::open();
  if (must_become(owner) && ::fchown(job_end(), owner.uid, owner.gid) != 0) {
    throw_errno("cannot hand a pipe to user " + owner.name);
  }
}

void KeptStream::advance(const pollfd& watched) {
  if (waiting_.empty() ? watched.revents != 0 && fetch() : Clock::now() >= retry_at_) place();
}

void KeptStream::drain() {
  // No more than the pipe holds: a process outside the job may have been given its other end.
  const auto end = length_ + waiting_.size() +
                   (pipe_.read ? std::max(::fcntl(pipe_.read.get(), F_GETPIPE_SZ), 0) : 0);
  while (length_ < end && (!waiting_.empty() || fetch())) {
    // This cannot wait, and may take a little of what is spared.
    const auto disk = DiskRoom::at(spool_->output_folder());
    disk.free_bytes >= disk.spared_bytes / 8 * 7 + waiting_.size() ? store() : drop(disk_is_full);
  }
}

bool KeptStream::fetch() {
  if (!pipe_.read) return false;
  std::array<char, copy_bytes> block;
  const auto fits = has_open_segment() ? held_.back() + segment_bytes - length_ : segment_bytes;
  const auto count = ::read(pipe_.read.get(), block.data(), std::min<uint64_t>(copy_bytes, fits));
  if (count == 0) pipe_.read.reset();
  if (count > 0) waiting_.assign(block.data(), count);
  return count > 0;
}

void KeptStream::place() {
  const bool is_full = is_window_full();
  if (!is_full && has_room()) {
    stalled_since_.reset();
    return store();
  }
  const auto now = Clock::now();
  if (!is_full && now >= purge_at_) {
    purge_at_ = now + 1s;
    try {
      spool_->purge_output();
    } catch (const std::system_error&) {
      // Then there is no more room than before.
    }
  }
  if (!is_worth_waiting()) return drop(is_full ? "nobody was reading it" : disk_is_full);
  retry_at_ =
      now + 5ms + std::min<Clock::duration>((now - stalled_since_.value_or(now)) / 8, 200ms);
}

bool KeptStream::is_window_full() {
  if (has_open_segment() && !stalled_since_) return false;
  const auto first_left = std::ranges::find_if(
      held_, [&](uint64_t start) { return ::access(files_.segment(start).c_str(), F_OK) == 0; });
  held_.erase(held_.begin(), first_left);
  if (held_.empty()) file_.reset();
  return !has_open_segment() && held_.size() >= window_segments;
}

bool KeptStream::has_room() const {
  const auto disk = DiskRoom::at(spool_->output_folder());
  return disk.free_bytes >= disk.spared_bytes + waiting_.size();
}

bool KeptStream::is_worth_waiting() {
  const auto now = Clock::now();
  const bool reader_can_help = held_.size() > (has_open_segment() ? 1 : 0);
  const auto use = files_.last_use();
  const bool has_read = std::exchange(seen_use_, use) != use;
  if (!stalled_since_ || (has_read && reader_can_help)) stalled_since_ = now;
  const auto patience = reader_can_help ? reader_patience : room_patience;
  return now < *stalled_since_ + (is_hurried_ ? hurried_patience : patience);
}

void KeptStream::store() {
  if (!has_open_segment()) {
    if (length_ > 0) ::mkdir(files_.folder().c_str(), 0700);
    file_.reset();
    const int opened =
        ::open(files_.segment(length_).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (opened < 0) return drop(std::strerror(errno));
    file_.reset(opened);
    held_.push_back(length_);
  }
  if (!write_all(file_.get(), waiting_)) return drop(std::strerror(errno));
  length_ += waiting_.size();
  waiting_.clear();
}

void KeptStream::drop(std::string cause) {
  if (loss_.empty()) loss_ = std::move(cause);
  file_.reset();
  length_ += waiting_.size();
  waiting_.clear();
}

}  // namespace troupe::shepherd
