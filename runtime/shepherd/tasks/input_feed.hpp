#pragma once

#include <string>
#include <vector>

#include "runtime/shepherd/system/events.hpp"

namespace troupe::shepherd {

/// Gives each task that takes input all of it, at the pace of the slowest that reads.
///
/// One that has stopped reading, like all but one rank of most MPI programs, is left behind: its
/// share waits in a temporary file, and once that is full it is given up. Should it then read after
/// all, it is named as starved, so that it never mistakes part of its input for the whole.
class InputFeed {
 public:
  struct Limits {
    Duration until_left_behind = std::chrono::seconds{1};
    Duration until_given_up = std::chrono::seconds{30};
    uint64_t backlog_bytes = uint64_t{256} << 20;
  };

  /// Without limits nobody is left behind, which suits a step's only reader.
  void allow_leaving_behind(const Limits& limits) { limits_ = limits; }
  /// Before any input. `sink` must not block.
  void add_reader(size_t task, Fd sink, bool is_terminal);
  void remove_reader(size_t task);

  /// Empty: the end. Throws if the client does not keep to the window.
  void add(std::string_view bytes);

  struct Progress {
    uint64_t taken = 0;
    std::vector<size_t> starved;
  };

  void watch(Events& events) const;
  Progress advance(const Events& events);

 private:
  struct Reader {
    size_t task = 0;
    Fd sink;
    bool is_terminal = false;
    uint64_t offset = 0;
    Deadline blocked_since = never;
    Deadline repeats_end_at = never;
    bool is_given_up = false;
  };

  uint64_t end() const { return taken_ + window_.size(); }
  void feed(Reader& reader);
  std::string block_at(uint64_t offset) const;
  bool has_idled(const Reader& reader, Duration Limits::*limit) const;
  uint64_t take();
  bool add_to_backlog(std::string_view bytes);

  std::optional<Limits> limits_;
  std::vector<Reader> readers_;
  uint64_t taken_ = 0;
  std::string window_;  ///< From `taken_` on.
  bool has_ended_ = false;
  Fd backlog_;  ///< From `backlog_start_` up to `taken_`.
  uint64_t backlog_start_ = 0;
};

}  // namespace troupe::shepherd
