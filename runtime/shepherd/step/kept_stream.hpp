#pragma once

#include <cstdint>
#include <string>

#include "protocol/records/ids.hpp"
#include "runtime/shepherd/system/descriptors.hpp"

namespace troupe::shepherd {

inline constexpr uint64_t max_kept_bytes = uint64_t{256} << 20;

/// A job's stream that the node keeps: a pipe, copied into a file of the spool. The file appears
/// with the first byte. A job could not reopen the file itself as /dev/stderr, nor be held to a
/// size.
class KeptStream {
 public:
  void open(std::string path, const User& owner);

  /// Both are -1 unless it is open.
  int job_end() const { return pipe_.write.get(); }
  int own_end() const { return pipe_.read.get(); }
  void close_job_end() { pipe_.write.reset(); }

  /// Copies one block. False if there was none.
  bool copy();
  /// Copies what is left once the job has ended.
  void drain();

  /// The error number, if bytes could not be written.
  int error() const { return error_; }

 private:
  void store(std::string_view bytes);

  std::string path_;
  Pipe pipe_;
  Fd file_;
  uint64_t received_ = 0;
  int error_ = 0;
};

}  // namespace troupe::shepherd
