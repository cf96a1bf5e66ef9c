#include "runtime/shepherd/step/kept_stream.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "protocol/records/text.hpp"
#include "runtime/shepherd/system/credentials.hpp"

namespace troupe::shepherd {
namespace {

constexpr size_t copy_bytes = size_t{16} << 10;

}  // namespace

void KeptStream::open(std::string path, const User& owner) {
  path_ = std::move(path);
  ::unlink(path_.c_str());  // A new cluster on an old spool counts its jobs from 1 again.
  pipe_ = Pipe::open();
  if (must_become(owner) && ::fchown(job_end(), owner.uid, owner.gid) != 0) {
    throw_errno("cannot hand a pipe to user " + owner.name);
  }
}

bool KeptStream::copy() {
  if (!pipe_.read) return false;
  std::array<char, copy_bytes> block;
  const auto count = ::read(own_end(), block.data(), block.size());
  if (count == 0) pipe_.read.reset();
  if (count <= 0) return false;
  const auto before = std::exchange(received_, received_ + count);
  if (before > max_kept_bytes) return true;
  store({block.data(), std::min<size_t>(count, max_kept_bytes - before)});
  if (received_ > max_kept_bytes) {
    store("\ntroupe: the rest is dropped, as a node keeps " + size_text(max_kept_bytes) +
          " of a stream; name a file with --output\n");
  }
  return true;
}

void KeptStream::drain() {
  // No more than the pipe holds: a process outside the job may have been given its other end.
  auto blocks = pipe_.read ? ::fcntl(own_end(), F_GETPIPE_SZ) / copy_bytes + 1 : 0;
  while (blocks > 0 && copy()) --blocks;
}

void KeptStream::store(std::string_view bytes) {
  if (!file_) file_.reset(::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!file_ || !write_all(file_.get(), bytes)) error_ = errno;
}

}  // namespace troupe::shepherd
