#include "config/nomad/job/submission.hpp"

#include <algorithm>
#include <array>

#include "config/job/assembly.hpp"
#include "config/job/environment.hpp"
#include "config/job/option_reader.hpp"
#include "config/job/troupe_options.hpp"
#include "config/nomad/attributes.hpp"
#include "config/nomad/job/document.hpp"
#include "config/scan.hpp"

namespace troupe::config::nomad {
namespace {

/// What only the file can say.
constexpr auto options_of_the_file = std::to_array<std::string_view>(
    {"array", "chdir", "constraint", "cpus", "exclude", "exclusive", "executor", "gpus", "input",
     "memory", "node", "nodes", "pty", "tasks"});

/// A script may begin with a brace too, but not with a brace and a quote.
bool holds_json(std::string_view text) {
  skip(text, "\xef\xbb\xbf");
  text = trim(text);
  return skip(text, "{") && (trim(text).starts_with('"') || trim(text) == "}");
}

FileSubmission::Part submission_of(const Definition& job, const Group& group,
                                   const Matches& options, const Surroundings& here,
                                   DefaultOutput output) {
  auto all = group.allocations(0);
  Warnings warnings;
  Request request{.spec = all.spec, .inherit = Inherit::login};
  if (!all.user.empty()) {
    request.inherit = Inherit::nothing;
    request.variables = {"PATH=" + login_path(here), "USER=" + all.user, "LOGNAME=" + all.user};
  }
  request.spec.streams.folder = here.folder;
  request.spec.demand = {};
  apply_matches(options, request, here, warnings);
  const bool names_output = !request.spec.streams.output.empty();
  // The node keeps its output unless the caller names a file.
  auto submission = assemble(std::move(request), {}, here,
                             names_output ? output : DefaultOutput::caller, warnings);

  auto& spec = submission.spec;
  all.spec.demand.licenses = spec.demand.licenses;
  spec.demand = all.spec.demand;
  std::erase_if(spec.labels, [](auto& label) { return label.first.starts_with("env.SLURM"); });
  submission.payload.tasks = std::move(all.payload.tasks);
  if (!submission.key.empty() && job.groups.size() > 1) submission.key += ' ' + group.outline.name;

  auto& reading = submission.reading;
  const auto& each = spec.demand.chunks.front().each;
  if (reading.name == all.spec.name) reading.name = job.name;
  reading.memory_mib = each.memory_bytes >> 20;
  reading.memory_per = "node";
  if (each.count_of(gpu) > 0) reading.gpus = each.count_of(gpu);
  return {std::move(submission), all.user, group.outline.count};
}

}  // namespace

std::optional<FileSubmission> read_file_submission(std::span<const std::string> arguments,
                                                   const Surroundings& here, DefaultOutput output,
                                                   const Setting& setting) {
  Warnings about_options;
  const auto options = take_options(arguments, troupe_options(), about_options);
  const auto is_help = [](const Match& match) { return match.option->name == "help"; };
  if (arguments.empty() || arguments.front() == "--" || std::ranges::any_of(options, is_help)) {
    return std::nullopt;
  }
  const auto& path = arguments.front();
  std::string text;
  try {
    text = here.read_file(path);
  } catch (const std::runtime_error&) {
    return std::nullopt;  // The reader of scripts says why.
  }
  // Broken JSON, as with a comment on top, must not be run as a script.
  const bool is_named_json = lower(path).ends_with(".json") && !text.starts_with("#!");
  if (!is_named_json && !holds_json(text)) {
    if (!path.ends_with(".hcl") && !path.ends_with(".nomad")) return std::nullopt;
    Place::in_file(path, 1).refuse(
        "Troupe reads Nomad's JSON, not HCL; use `nomad job run`, or "
        "convert the file with `nomad job run -output`");
  }
  if (arguments.size() > 1) {
    throw InputError{"a Nomad job takes no arguments; options go before the file"};
  }
  for (const auto& match : options) {
    if (std::ranges::count(options_of_the_file, match.option->name) == 0) continue;
    match.place.refuse("does not go with a Nomad job; say it in the file");
  }
  Document document{text, path == "-" ? "stdin" : path};
  FileSubmission file{read_definition(document, setting)};
  file.has_job_options = std::ranges::any_of(options, [](const Match& match) {
    return match.option->name != "json" && match.option->name != "dry-run";
  });
  auto& job = file.definition;
  if (job.region != region) {
    about_options.add(document.place_of(document.root().contains("Job") ? "Job.Region" : "Region"),
                      "has no effect: the job runs in this cluster");
  }
  std::ranges::move(about_options.take(), std::back_inserter(job.warnings));
  for (const auto& group : job.groups) {
    file.groups.push_back(submission_of(job, group, options, here, output));
  }
  return file;
}

}  // namespace troupe::config::nomad
