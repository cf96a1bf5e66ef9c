#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "config/diagnostic.hpp"

struct gzFile_s;

namespace troupe::replay {

/// The lines of a file, which may be compressed with gzip. Throws config::InputError.
class LineReader {
 public:
  explicit LineReader(std::string path);

  /// Without its line feed, and valid until the next call.
  std::optional<std::string_view> next();
  /// Of the last line that `next` gave.
  config::Place place() const { return config::Place::in_file(path_, line_); }

 private:
  bool read_more();
  [[noreturn]] void refuse_next_line(std::string_view problem) const;

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  size_t taken_ = 0;
  size_t line_ = 0;
};

}  // namespace troupe::replay
