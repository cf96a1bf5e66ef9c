#include "config/job/caller_streams.hpp"

#include "config/scan.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {
namespace {

constexpr int standard_output = 1;
constexpr int standard_error = 2;

std::optional<int> descriptor_named(std::string_view path) {
  if (!path.starts_with('/')) return std::nullopt;
  std::string tidy;
  for (const auto part : split(path, "/")) {
    if (!part.empty() && part != ".") tidy.append(1, '/').append(part);
  }
  if (tidy == "/dev/stdin") return 0;
  if (tidy == "/dev/stdout") return standard_output;
  if (tidy == "/dev/stderr") return standard_error;
  for (const auto* folder : {"/dev/fd/", "/proc/self/fd/", "/proc/thread-self/fd/"}) {
    std::string_view rest = tidy;
    if (skip(rest, folder) && is_number(rest)) return parse_number<int>(rest);
  }
  return std::nullopt;
}

}  // namespace

Relayed settle_caller_streams(Request& request, DefaultOutput output, Warnings& warnings) {
  auto& streams = request.spec.streams;
  if (descriptor_named(streams.input)) {
    warnings.add(request.input_place, "a job cannot read the caller's " + in_quotes(streams.input) +
                                          ", so its input is empty; name a file");
    streams.input.clear();
  }
  const auto output_fd = descriptor_named(streams.output);
  const auto error_fd = descriptor_named(streams.error);
  if (output == DefaultOutput::file) {
    const auto cannot_reach = [&](const Place& place, std::string_view path, const char* instead) {
      warnings.add(place, "a queued job cannot write to the caller's " + in_quotes(path) + ", so " +
                              instead + "; `troupe run` brings the streams back");
    };
    if (output_fd) cannot_reach(request.output_place, streams.output, "the usual file is used");
    // Errors that are sent to the standard output do go with the output.
    if (error_fd && error_fd != standard_output) {
      cannot_reach(request.error_place, streams.error, "errors go with the output");
    }
  }
  if (output_fd) streams.output.clear();
  if (error_fd) streams.error.clear();
  if (output == DefaultOutput::file) return {};

  Relayed relayed{.error = error_fd};
  if (streams.output.empty()) {
    relayed.output = output_fd.value_or(standard_output);
    if (streams.error.empty()) relayed.error = error_fd.value_or(standard_error);
  } else if (error_fd) {
    streams.error = Streams::kept_apart;
  }
  return relayed;
}

}  // namespace troupe::config
