#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/records/time.hpp"

namespace troupe::shepherd {

inline constexpr uint64_t segment_bytes = uint64_t{1} << 20;
/// So many segments of a stream stay after they have been consumed, for `troupe logs`.
inline constexpr size_t lasting_segments = 16;

/// The file system on which streams are kept.
struct DiskRoom {
  uint64_t free_bytes = UINT64_MAX;
  uint64_t spared_bytes = 0;  ///< What streams must leave free, above all for the store.

  static DiskRoom at(const std::string& path);
  /// Whether streams have next to no room left.
  bool is_short() const { return free_bytes < spared_bytes + 2 * segment_bytes; }
};

/// The files of a stream that the node keeps. The first segment is `path`. Later ones lie in the
/// folder `path.more`, each named by its offset, so what is released or was dropped shows as a gap.
/// A segment is not written again once it is full or has a successor.
class StreamFiles {
 public:
  static constexpr std::string_view folder_suffix = ".more";

  StreamFiles() = default;
  explicit StreamFiles(std::string path) : path_{std::move(path)} {}

  std::string folder() const { return path_ + std::string{folder_suffix}; }
  std::string segment(uint64_t start) const;
  /// The offsets of the segments, ascending. Those that appear meanwhile may be left out.
  std::vector<uint64_t> starts() const;
  uint64_t disk_bytes() const;

  /// When it was last consumed, or grew by a segment.
  Instant last_use() const;
  void note_use() const;

  /// Removes the oldest segments that end by `offset`, until no more than `keep` are left.
  void release(uint64_t offset, size_t keep) const;
  void remove() const;

 private:
  std::string path_;
};

}  // namespace troupe::shepherd
