#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/records/launch.hpp"
#include "runtime/posix/fd.hpp"
#include "runtime/shepherd/spool/stream_files.hpp"

namespace troupe::shepherd {

/// Like "12.1.0": job, attempt and step.
std::string step_name(const StepId& step);
std::optional<StepId> parse_step_name(std::string_view name);

/// The folder in which a node keeps what it knows of its steps, held by one launcher at a time.
class Spool {
 public:
  /// Creates the folder and those in it, as far as they are missing. Throws.
  static void create_folders(const std::string& path);

  /// Waits for an earlier launcher to finish, and kills one that does not.
  ///
  /// Whoever inherits or is sent its descriptor shares the lock until closing that. A shepherd
  /// signs its step's file first, so the next launcher never meets a shepherd that it cannot see.
  explicit Spool(std::string path);

  const std::string& path() const { return path_; }
  int lock_descriptor() const { return lock_.get(); }
  const std::string& boot_id() const { return boot_id_; }
  std::string incarnation() const { return id_ + '-' + boot_id_; }
  std::vector<StepId> steps() const;

  std::string step_file(const StepId& step) const;
  std::string script_file(const StepId& step) const;
  /// Where a shepherd keeps that file between steps.
  std::string spare_script_file(const std::string& name) const;
  std::string runner_folder() const { return path_ + "/runners/"; }
  std::string output_folder() const { return path_ + "/output/"; }
  StreamFiles output_files(const StepId& step, OutputStream stream) const;
  std::string groups_folder() const { return path_ + "/groups/"; }
  std::string group_folder(const StepId& step) const { return groups_folder() + step_name(step); }
  std::string doorbell_file() const { return path_ + "/doorbell"; }
  std::string contact_file() const { return path_ + "/contact"; }

  /// Removes kept streams of forgotten steps, the longest unused first: those that are a day old,
  /// and more while all together are too large or the disk is short of room.
  void purge_output() const;
  /// For those of killed shepherds. A live one does without.
  void remove_spare_scripts() const;

 private:
  std::string path_;
  Fd lock_;
  std::string id_;
  std::string boot_id_;
};

}  // namespace troupe::shepherd
