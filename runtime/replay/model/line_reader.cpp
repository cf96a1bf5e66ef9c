#include "runtime/replay/model/line_reader.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "protocol/records/text.hpp"

namespace troupe::replay {
namespace {

constexpr unsigned longest_line = 64 << 10;

[[noreturn]] void fail_to_read(const std::string& path, int error) {
  throw config::InputError{"cannot read " + printable(path) + ": " + std::strerror(error)};
}

}  // namespace

LineReader::LineReader(std::string path)
    : path_{std::move(path)}, file_{::gzopen(path_.c_str(), "rbe"), ::gzclose} {
  if (!file_) fail_to_read(path_, errno);
}

std::optional<std::string_view> LineReader::next() {
  auto end = buffer_.find('\n', taken_);
  while (end == std::string::npos && buffer_.size() - taken_ <= longest_line && read_more()) {
    end = buffer_.find('\n', taken_);
  }
  if (taken_ == buffer_.size()) return std::nullopt;
  const auto line = std::string_view{buffer_}.substr(taken_, end - taken_);
  if (line.size() > longest_line) {
    refuse_next_line("the line is longer than " + size_text(longest_line) + "; name a text file");
  }
  taken_ = std::min(taken_ + line.size() + 1, buffer_.size());
  ++line_;
  return line;
}

bool LineReader::read_more() {
  buffer_.erase(0, std::exchange(taken_, 0));
  const auto kept = buffer_.size();
  buffer_.resize(kept + longest_line);
  const int count = ::gzread(file_.get(), buffer_.data() + kept, longest_line);
  const int system_error = errno;
  buffer_.resize(kept + std::max(count, 0));
  if (count > 0) return true;

  // A stream that is cut short ends like a whole one; only this tells them apart.
  int error = Z_OK;
  ::gzerror(file_.get(), &error);
  if (error == Z_OK) return false;
  if (error == Z_ERRNO) fail_to_read(path_, system_error);
  refuse_next_line(error == Z_BUF_ERROR ? "the compressed file is cut short; fetch it again"
                                        : "the compressed file is damaged; fetch it again");
}

void LineReader::refuse_next_line(std::string_view problem) const {
  config::Place::in_file(path_, line_ + 1).refuse(problem);
}

}  // namespace troupe::replay
