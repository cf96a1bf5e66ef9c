#pragma once

#include <string>

namespace troupe::sqlite {

/// Disk space held back in a file, to be spent on the jobs that exist when the disk fills.
class Reserve {
 public:
  explicit Reserve(std::string folder) : folder_{std::move(folder)} {}

  /// Whether the space is held, after trying to get it back if it was not.
  bool secure();
  void release();

 private:
  std::string file() const { return folder_ + "/reserve"; }

  std::string folder_;
  bool held_ = false;
};

}  // namespace troupe::sqlite
