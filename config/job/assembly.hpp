#pragma once

#include "config/job/request.hpp"

namespace troupe::config {

/// What a job runs, and the defaults that come with that.
struct Program {
  std::string script_path;  ///< Empty for a command, or for standard input.
  std::string script;
  std::vector<std::string> command;  ///< With a script, its arguments.
  std::string default_name;
  std::string_view output_stem = "troupe";  ///< Of the default output file.
};

/// The last step for every dialect: settles the request, fills in defaults and checks the limits.
Submission assemble(Request request, Program program, const Surroundings& here,
                    DefaultOutput output, Warnings& warnings);

}  // namespace troupe::config
