#pragma once

#include <string>
#include <string_view>

namespace troupe {

/// Bytes that come in at the back and leave at the front. It holds no memory while it is empty.
class ByteQueue {
 public:
  std::string_view view() const { return std::string_view{bytes_}.substr(front_); }
  size_t size() const { return bytes_.size() - front_; }
  bool empty() const { return size() == 0; }

  void append(std::string_view bytes) { bytes_ += bytes; }

  void drop(size_t count) {
    front_ += count;
    // Copying only the smaller half keeps the cost per byte constant.
    if (front_ == 0 || front_ < size()) return;
    std::string{view()}.swap(bytes_);
    front_ = 0;
  }

 private:
  std::string bytes_;
  size_t front_ = 0;
};

}  // namespace troupe
