#include "runtime/cli/submission.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <climits>

#include "runtime/cli/daemon_process.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/table.hpp"
#include "runtime/posix/whereabouts.hpp"

namespace troupe::cli {
namespace {

std::string working_folder() {
  std::array<char, PATH_MAX> path;
  if (::getcwd(path.data(), path.size()) == nullptr) throw_errno("cannot find the working folder");
  return path.data();
}

bool is_folder(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

/// Reads a byte more than is allowed, so that a script is refused, never cut short.
std::string read_script(const std::string& path) {
  constexpr size_t limit = limits::script_bytes + 1;
  return path == "-" ? read_all(STDIN_FILENO, "standard input", limit) : read_file(path, limit);
}

std::string help_for(const Invocation& call) {
  const auto usage = "troupe " + call.name + " [OPTIONS] ";
  return call.summary + ".\nUsage: " + usage + "FILE [ARGS]\n       " + usage +
         "-- COMMAND [ARGS]\n\n"
         "FILE is a script that may hold #TROUPE, #SBATCH or #PBS lines, or a Nomad job\n"
         "in JSON; - is standard input.\n"
         "Options come first: all that follows FILE or -- goes to the job.\n\nOptions:\n" +
         config::submission_options_help();
}

std::string value_text(const std::string& value) { return value; }
std::string value_text(int64_t value) { return std::to_string(value); }
std::string value_text(const std::variant<int64_t, std::string>& value) {
  return std::visit([](const auto& held) { return value_text(held); }, value);
}
std::string value_text(const config::Reading::Array& array) {
  auto text = value_text(static_cast<int64_t>(array.count)) + " from " + value_text(array.first) +
              " to " + value_text(array.last);
  return array.max_running ? text + ", " + value_text(*array.max_running) + " at a time" : text;
}

}  // namespace

config::Surroundings surroundings() {
  config::Surroundings here{.folder = working_folder(),
                            .host = own_host_name(),
                            .umask = ::umask(0),
                            .now = wall_clock(),
                            .read_file = read_script,
                            .is_folder = is_folder,
                            .command_folders = command_folders()};
  ::umask(here.umask);
  for (char** entry = environ; *entry != nullptr; ++entry) here.environment.emplace_back(*entry);
  return here;
}

config::Submission read_job(const Invocation& call, const config::Surroundings& here,
                            config::DefaultOutput output) {
  auto submission = config::read_submission(call.words, here, output);
  if (submission.help) throw HelpWanted{help_for(call)};
  if (submission.pty && output == config::DefaultOutput::file) {
    throw UsageError{"a queued job has no terminal; use `troupe run --pty`"};
  }
  for (const auto& warning : submission.warnings) complain(warning);  // Each says that it is one.
  return submission;
}

void print_reading(const config::Submission& submission) {
  if (submission.json) return print_json(submission.reading);
  Table facts;
  each_field(submission.reading, [&](std::string_view name, const auto& value) {
    facts.add_fact(name, value ? value_text(*value) : "-");
  });
  print(facts.text());
}

JobRef send_job(client::Client& client, config::Submission submission) {
  const auto accepted = client.call(api::Submit{
      std::move(submission.spec), std::move(submission.payload), std::move(submission.key)});
  for (const auto& warning : accepted.warnings) warn(warning);
  return {accepted.id};
}

}  // namespace troupe::cli
