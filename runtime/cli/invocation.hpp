#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "protocol/records/ids.hpp"

namespace troupe::cli {

/// A command, and the words that followed its name.
struct Invocation {
  std::string name;  ///< Like "node show".
  std::string summary;
  std::vector<std::string> words;
};

/// A command line that cannot be read.
struct UsageError : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Thrown in place of running a command that was given --help.
struct HelpWanted {
  std::string text;
};

/// Both throw UsageError.
JobRef job_named(const std::string& word);
std::vector<JobRef> jobs_named(const std::vector<std::string>& words);

}  // namespace troupe::cli
