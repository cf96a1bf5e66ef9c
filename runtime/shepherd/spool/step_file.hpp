#pragma once

#include <csignal>
#include <optional>
#include <string>

#include "runtime/shepherd/spool/step_records.hpp"

namespace troupe::shepherd {

/// Tells a shepherd to read its orders.
inline constexpr int orders_signal = SIGUSR1;

/// A step's file in the spool: a slot each for its claim, orders and status. The file has its full
/// size from the start and slots are overwritten in place, so a full disk cannot lose an outcome.
///
/// The process that keeps the step, a shepherd or an undertaker, holds a lock on the file.
class StepFile {
 public:
  /// `extra_bytes` is for the names and tasks that its status will hold. Throws if the file exists
  /// or there is no room.
  static StepFile create(const std::string& path, const Claim& claim, size_t extra_bytes);
  /// A file that has gone reads as empty; other failures throw.
  static StepFile open(const std::string& path);
  explicit StepFile(Fd file) : file_{std::move(file)} {}

  int fd() const { return file_.get(); }
  bool exists() const { return static_cast<bool>(file_); }

  /// False if a newer version wrote it in a way that this one cannot read.
  bool has_known_format() const;

  // A slot that is unwritten or damaged gives nothing.
  std::optional<Claim> claim() const;
  Orders orders() const;
  /// `launching` if the slot gives nothing.
  Status status(const StepId& step) const;

  // These throw.
  void write(const Claim& claim) const;
  void write(const Orders& orders) const;
  void write(const Status& status) const;

  /// Makes this process the step's keeper until it closes the file. Throws.
  void keep() const;
  bool has_keeper() const;
  /// A pidfd, or nothing if the keeper is gone or out of reach.
  Fd keeper() const;

 private:
  Fd file_;
};

}  // namespace troupe::shepherd
