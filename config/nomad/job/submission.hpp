#pragma once

// A Nomad job's file, given to `troupe submit` or `troupe run`.

#include "config/nomad/job/definition.hpp"
#include "config/submission.hpp"

namespace troupe::config::nomad {

struct FileSubmission {
  Definition definition;
  /// With the command line's options. `reading` and the flags are the same in all.
  struct Part {
    Submission submission;
    std::string user;
    uint32_t count = 0;
  };
  std::vector<Part> groups;
  bool has_job_options = false;
};

/// Reads `[OPTIONS] FILE`. Unset unless FILE holds JSON. Throws InputError.
std::optional<FileSubmission> read_file_submission(std::span<const std::string> arguments,
                                                   const Surroundings& here, DefaultOutput output,
                                                   const Setting& setting);

}  // namespace troupe::config::nomad
