// Submitting and updating jobs.

#include <unistd.h>

#include <array>
#include <utility>

#include "config/job/environment.hpp"
#include "config/job/troupe_options.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/effect.hpp"
#include "runtime/http/native/operation.hpp"
#include "runtime/http/native/options.hpp"
#include "runtime/posix/logins.hpp"
#include "runtime/posix/whereabouts.hpp"

namespace troupe::http {
namespace {

struct Receipt {
  std::optional<std::string> id;  ///< None for a dry run.
  std::vector<std::string> warnings;
  config::Reading reading;
  TROUPE_RECORD(Receipt, id, warnings, reading)
};

/// As at a login of that user, who is named or numbered, but with no file to read.
config::Surroundings login_of(const std::string& user) {
  const auto login = find_login(user);
  const auto name = login ? login->user.name : user;
  const auto programs = programs_folder();

  config::Surroundings here{.folder = login ? login->home : "/",
                            .host = own_host_name(),
                            .now = wall_clock(),
                            .command_folders = programs + "/compat:" + programs};
  here.environment = {"HOME=" + here.folder, "USER=" + name, "LOGNAME=" + name,
                      "PATH=" + config::login_path(here)};
  return here;
}

config::Submission read_job(const Input& input, const std::string& user) {
  auto script = input.text("script");
  const auto command = input.list("command");
  const auto arguments = input.list("arguments");
  if (script.has_value() == !command.empty()) throw Failure{400, "give either command or script"};
  if (!script && !arguments.empty()) throw Failure{400, "arguments: only a script takes them"};

  auto words = options_in(input, config::troupe_options());
  words.emplace_back(script ? "-" : "--");
  const auto& rest = script ? arguments : command;
  words.insert(words.end(), rest.begin(), rest.end());
  auto here = login_of(user);
  // The daemon may read what its users may not.
  here.read_file = [&script](const std::string& path) {
    if (path == "-" && script) return *std::exchange(script, std::nullopt);
    throw config::InputError{"a job that is submitted over HTTP cannot have " +
                             config::in_quotes(path) + " read; give its content instead"};
  };
  try {
    return config::read_submission(words, here, config::DefaultOutput::file);
  } catch (const config::InputError& error) {
    throw Failure{400, in_field_terms(error.what())};
  }
}

std::string key_of(const Request& request, const std::string& in_body) {
  const auto header = request.headers.find("idempotency-key");
  if (header == request.headers.end()) return in_body;
  const auto& key = header->second;
  if (key.empty() || key.size() > limits::key_bytes) {
    throw Failure{400, "Idempotency-Key: give from 1 to " + counted(limits::key_bytes, "byte")};
  }
  if (!in_body.empty() && in_body != key) throw Failure{400, "key and Idempotency-Key differ"};
  return key;
}

Receipt submit_job(Exchange& exchange, const Input& input) {
  const auto user = input.text("user");
  if (user && user->empty()) throw Failure{400, "user: name a user"};
  auto job = read_job(input, user.value_or(std::to_string(exchange.identity().bearer.user.uid)));
  if (job.pty) throw Failure{400, "a queued job has no terminal; use `troupe run --pty`"};
  const auto accepted = exchange.call(api::Submit{.spec = std::move(job.spec),
                                                  .payload = std::move(job.payload),
                                                  .key = key_of(exchange.request(), job.key),
                                                  .is_trial = job.dry_run,
                                                  .user = user.value_or("")});
  Receipt receipt{.warnings = accepted.warnings, .reading = job.reading};
  if (!job.dry_run) receipt.id = to_text(JobRef{accepted.id});
  for (const auto& warning : job.warnings) receipt.warnings.push_back(in_field_terms(warning));
  return receipt;
}

command::Update read_changes(const Input& input) {
  const auto words = options_in(input, config::update_options());
  if (words.empty()) throw Failure{400, R"(say what to change, as with {"time": "2h"})"};
  try {
    return config::read_update(words, wall_clock());
  } catch (const config::InputError& error) {
    throw Failure{400, in_field_terms(error.what())};
  }
}

cli::Effect update_job(Exchange& exchange, const Input& input) {
  const auto job = parse_job(input.capture("id"));
  return {to_text(job), true, exchange.call(api::Act{job, read_changes(input)}).note};
}

}  // namespace

Operations submit_operations() {
  using enum Parameter::Takes;
  auto fields = fields_for(config::troupe_options());
  fields.insert(fields.end(), {{"command", list, "the program and its arguments"},
                               {"script", script,
                                "instead, a script; it may hold #TROUPE, #SBATCH or #PBS lines"},
                               {"arguments", list, "for the script"},
                               {"user", value, "for administrators: whose job it is to be"}});
  return {
      answering(
          {.id = "submit_job",
           .method = "POST",
           .path = "/jobs",
           .summary = "Submit a job, or with dry_run only check it",
           .body = fields,
           .headers = {{"Idempotency-Key", value, "the same user and key give the same job"}}},
          submit_job),
      answering({"update_job",
                 "PATCH",
                 "/jobs/{id}",
                 "Change what a job asks for",
                 {},
                 fields_for(config::update_options())},
                update_job),
  };
}

}  // namespace troupe::http
