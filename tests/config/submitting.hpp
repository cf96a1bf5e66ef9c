#pragma once

#include <boost/test/unit_test.hpp>

#include "config/scan.hpp"
#include "config/submission.hpp"
#include "protocol/records/text.hpp"

namespace troupe::test {

using Words = std::vector<std::string>;
using Files = std::map<std::string, std::string>;

inline constexpr int64_t mib = int64_t{1} << 20;
inline constexpr int64_t gib = int64_t{1} << 30;
inline constexpr Instant noon =
    std::chrono::sys_days{std::chrono::year{2031} / 6 / 30} + std::chrono::hours{12};

inline config::Surroundings surroundings(Files files = {}) {
  return {.folder = "/home/ada",
          .host = "login",
          .environment = {"HOME=/home/ada", "PATH=/opt/bin", "COLOUR=red", "SLURM_CONF=/etc/s"},
          .umask = 027,
          .now = noon,
          .read_file = [files = std::move(files)](const std::string& path) {
            if (!files.contains(path)) throw std::runtime_error{"cannot read " + path};
            return files.at(path);
          }};
}

inline config::Submission submit(const Words& words, Files files = {},
                                 config::DefaultOutput output = config::DefaultOutput::file) {
  return config::read_submission(words, surroundings(std::move(files)), output);
}

inline config::Submission submit_command(Words options) {
  options.insert(options.end(), {"--", "true"});
  return submit(options);
}

inline config::Submission submit_script(const std::string& script, Words options = {}) {
  options.emplace_back("job.sh");
  return submit(options, {{"job.sh", script}});
}

/// A script whose second line is "#SBATCH `directive`".
inline config::Submission sbatch(const std::string& directive, Words options = {}) {
  return submit_script("#!/bin/sh\n#SBATCH " + directive + "\ntrue\n", std::move(options));
}

inline std::string warnings_of(const config::Submission& job) { return join(job.warnings, "\n"); }

/// The job's variables, separated by spaces.
inline std::string environment_of(const config::Submission& job) {
  auto text = job.payload.environment;
  std::replace(text.begin(), text.end(), '\0', ' ');
  return std::string{config::trim(text)};
}

/// Empty if `read` succeeds.
template <class Read>
std::string refusal_of(Read read) {
  try {
    read();
    return "";
  } catch (const config::InputError& error) {
    return error.what();
  }
}

inline boost::test_tools::assertion_result has(std::string_view text, std::string_view part) {
  boost::test_tools::assertion_result result{config::contains(text, part)};
  result.message() << "'" << part << "' is not in '" << text << "'";
  return result;
}

}  // namespace troupe::test

#define CHECK_REFUSED(expression, part) \
  BOOST_TEST(::troupe::test::has(::troupe::test::refusal_of([&] { (void)(expression); }), part))
