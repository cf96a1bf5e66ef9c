#include "runtime/cli/nomad_file.hpp"

#include "protocol/records/text.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/client/client.hpp"
#include "runtime/nomad/registry/registrar.hpp"

namespace troupe::cli {
namespace {

bool is_extension_of_nodes(const std::string& name) {
  try {
    const auto extensions = client::Client{}.call(api::Ping{}).config.extensions;
    return extensions.contains(name) && extensions.at(name).runs_on != RunsOn::controller;
  } catch (const client::NoDaemon&) {
    return false;
  }
}

nomad::Gateway gateway_through(client::Client& client) {
  return {[&client](api::Request request) -> api::Response {
    try {
      return client.respond_to(std::move(request));
    } catch (const client::Refused& refused) {
      return Refusal{refused.kind, refused.what()};
    }
  }};
}

}  // namespace

std::optional<config::nomad::FileSubmission> read_nomad_file(const Invocation& call,
                                                             config::Surroundings& here,
                                                             config::DefaultOutput output) {
  // A pipe can be read only once.
  here.read_file = [read = std::move(here.read_file),
                    texts = std::make_shared<std::map<std::string, std::string>>()](
                       const std::string& path) {
    const auto known = texts->find(path);
    return known != texts->end() ? known->second : texts->emplace(path, read(path)).first->second;
  };
  auto file = config::nomad::read_file_submission(call.words, here, output,
                                                  {.has_driver = is_extension_of_nodes});
  if (!file) return file;
  for (const auto& warning : file->definition.warnings) complain(warning);
  for (const auto& warning : file->groups.front().submission.warnings) complain(warning);
  return file;
}

std::vector<std::string> send_nomad_job(config::nomad::FileSubmission file) {
  client::Client client;
  if (file.definition.parameters) {
    if (file.has_job_options) {
      throw UsageError{"a parameterized job is only registered, so it takes no options"};
    }
    file.definition.warnings.clear();
    for (const auto& warning :
         nomad::run_job(gateway_through(client), file.definition, {wall_clock()}).warnings) {
      warn(warning);
    }
    say("registered; start it with `nomad job dispatch`");
    return {file.definition.id};
  }
  std::vector<api::Submit> submits;
  for (auto& [job, user, count] : file.groups) {
    if (count == 0) continue;
    submits.push_back({.spec = std::move(job.spec),
                       .payload = std::move(job.payload),
                       .key = std::move(job.key),
                       .may_fit_nowhere = true,
                       .user = user});
  }
  if (submits.empty())
    throw std::runtime_error{"every group's count is 0, so there is nothing to run"};
  // So that one group is not left running when the next is refused.
  for (size_t i = 1; i < submits.size(); ++i) {
    auto trial = submits[i];
    trial.is_trial = true;
    client.call(std::move(trial));
  }
  std::vector<std::string> ids;
  for (auto& submit : submits) {
    try {
      const auto accepted = client.call(std::move(submit));
      for (const auto& warning : accepted.warnings) warn(warning);
      ids.push_back(std::to_string(accepted.id));
    } catch (const std::exception& error) {
      if (ids.empty()) throw;
      throw std::runtime_error{error.what() +
                               ("; earlier groups were accepted, as " + join(ids, ", "))};
    }
  }
  return ids;
}

}  // namespace troupe::cli
