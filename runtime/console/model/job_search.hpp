#pragma once

#include "runtime/console/model/readings.hpp"

namespace troupe::console {

/// The columns of `troupe jobs`, and one more.
TROUPE_ENUM(JobOrder, id, name, user, state, time, nodes, reason, newest)

/// The first few hundred jobs that match a text, in some order. To find them it sweeps through all
/// jobs a page at a time, and the longer that takes, the longer it rests.
class JobSearch {
 public:
  struct Found {
    std::tuple<int64_t, std::string, JobId> place;
    api::JobView view;
  };
  static constexpr const char* topic = "jobs";
  static constexpr uint32_t most_found = 500;

  /// Starts anew if any of these has changed.
  Want seek(api::ListJobs scope, const std::string& text, JobOrder order);
  void take_page(const api::JobPage& page, Instant now);
  /// Brings some jobs up to date between sweeps.
  void update(const api::JobPage& page);

  const std::vector<Found>& found() const { return found_; }
  bool is_known() const { return has_swept_ || !found_.empty(); }
  bool is_slow() const { return last_sweep_pages_ > 1; }
  /// How many there are, or how far the first sweep has come.
  std::string remark() const;

 private:
  bool stops_early() const { return order_ == JobOrder::id; }

  std::string sought_;
  std::string text_;
  JobOrder order_ = JobOrder::id;

  struct Sweep {
    JobId after = 0;
    std::vector<Found> found;
    int64_t pages = 0;
    uint64_t seen = 0;
    uint64_t matching = 0;
  } sweep_;

  std::vector<Found> found_;
  bool has_swept_ = false;
  std::optional<uint64_t> matching_;  ///< Unset if the sweep stopped early.
  int64_t last_sweep_pages_ = 0;
};

}  // namespace troupe::console
