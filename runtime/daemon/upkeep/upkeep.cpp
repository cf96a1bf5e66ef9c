#include "runtime/daemon/upkeep/upkeep.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "config/values.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/dispatch.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/daemon/process/home_lock.hpp"
#include "runtime/daemon/process/last_flags.hpp"
#include "runtime/daemon/process/store_flags.hpp"
#include "runtime/posix/url_secrets.hpp"
#include "runtime/posix/wall_clock.hpp"
#include "runtime/store/backup/backup.hpp"

namespace troupe {
namespace {

constexpr uint64_t most_skipped_ids = 1'000'000'000;
constexpr const char* store_help =
    "A PostgreSQL database (default: the store that the home last used)";

backup::Place store_of(const Home& home, std::optional<std::string> url) {
  if (!url) url = last_flags(home).store;
  if (!url) return home.store();
  try {
    return postgres::Url{read_store_url(*url)};
  } catch (const config::InputError& error) {
    throw cli::UsageError{"--store: " + std::string{error.what()}};
  }
}

std::string jobs_in(const backup::Contents& contents) {
  return counted(contents.jobs, "job") + " (" + std::to_string(contents.unfinished) +
         " unfinished)";
}

int back_up(const cli::Invocation& call) {
  std::string file;
  std::optional<std::string> url;
  bool json = false;
  cli::Grammar{call}
      .operand("FILE", file, "Replaced once the copy is whole")
      .option("--store", "URL", url, store_help)
      .json(json)
      .note(
          "Run it on a controller's machine, as the daemon's user. The file holds the cluster's "
          "secrets.")
      .parse();
  if (file.empty()) throw cli::UsageError{"FILE is empty"};

  const auto contents = backup::back_up(store_of(home_to_call(), url), file);
  json ? cli::print_json(contents)
       : cli::print(
             printable("Copied " + jobs_in(contents) + " from " + contents.store + " to " + file) +
             ".\n");
  return 0;
}

uint64_t read_skip(const std::string& text) {
  const auto count = parse_number<uint64_t>(text);
  if (count && *count >= 1 && *count <= most_skipped_ids) return *count;
  throw cli::UsageError{"--skip: '" + text + "' is not a whole number from 1 to " +
                        std::to_string(most_skipped_ids)};
}

void refuse_if_anothers(const Home& home) {
  struct stat status {};
  if (::stat(home.path.c_str(), &status) != 0 || status.st_uid == ::geteuid()) return;
  throw std::runtime_error{"the home " + home.path + " belongs to user " +
                           std::to_string(status.st_uid) + "; restore it as that user"};
}

int restore(const cli::Invocation& call) {
  std::string file;
  std::optional<std::string> url;
  std::optional<std::string> skip;
  backup::RestoreOptions options;
  bool json = false;
  cli::Grammar{call}
      .operand("FILE", file, "What `troupe backup` wrote")
      .option("--store", "URL", url, store_help)
      .flag("--replace", options.replaces, "Replace a store that is not empty")
      .flag("--hold", options.holds_pending_jobs, "Hold the pending jobs, which may have run since")
      .option("--skip", "N", skip, "How many job ids to pass over (default: 10000000)")
      .json(json)
      .note("Stop the controllers first. Jobs that were submitted after the backup will be killed.")
      .parse();
  if (skip) options.skipped_ids = read_skip(*skip);

  const auto home = home_to_serve();
  const auto store = store_of(home, url);
  refuse_if_anothers(home);
  const HomeLock lock{home};
  const auto now = wall_clock();
  const auto contents = backup::restore(file, store, options, now);
  json ? cli::print_json(contents)
       : cli::print("Restored " + jobs_in(contents) + " into " + printable(contents.store) +
                    ". The next job is " + std::to_string(contents.next_job_id) + ".\n");
  if (url && url != last_flags(home).store) cli::say("start the controllers with that --store");
  return 0;
}

}  // namespace

std::optional<int> run_upkeep(int argc, char** argv) {
  const std::string_view name = argc > 1 ? argv[1] : "";
  if (name != "backup" && name != "restore") return std::nullopt;
  return cli::dispatch({argv + 1, argv + argc}, [](const cli::Invocation& call) {
    if (const auto warning = hide_urls_in_arguments()) cli::warn(*warning);
    return call.name == "backup" ? back_up(call) : restore(call);
  });
}

}  // namespace troupe
