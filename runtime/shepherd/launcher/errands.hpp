#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>

#include "runtime/shepherd/system/descriptors.hpp"

namespace troupe::shepherd {

/// Work that may block, each piece in a forked child with a deadline.
class Errands {
 public:
  using Work = std::function<std::string()>;
  /// Gets what the work gave, or nothing if it threw, died or was too slow.
  using Completion = std::function<void(std::optional<std::string>)>;

  /// Throws if too many are under way or there can be no child; `done` is then never called.
  void start(const Work& work, Duration patience, Completion done);

  void add_watches(std::vector<pollfd>& watched) const;
  Deadline next_deadline() const;
  /// Completes those that have finished or are overdue.
  void advance();

 private:
  struct Errand {
    Fd process;
    Fd pipe;
    Deadline deadline;
    Completion done;
    std::string answer;
  };

  std::list<Errand> errands_;
};

}  // namespace troupe::shepherd
