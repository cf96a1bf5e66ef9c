#include "config/job/effects.hpp"

#include <set>

#include "config/host_list.hpp"
#include "config/job/array_text.hpp"
#include "config/job/begin_time.hpp"
#include "config/job/dependency_text.hpp"
#include "config/job/features.hpp"
#include "config/job/job_values.hpp"
#include "config/scan.hpp"
#include "config/values.hpp"
#include "protocol/records/labels.hpp"
#include "protocol/records/limits.hpp"

namespace troupe::config::effect {
namespace {

std::string path(const Context& context, std::string_view value) {
  if (!context.place.line.empty() && (contains(value, '$') || value.starts_with('~'))) {
    context.warn("no shell expands directives, so the path is literally " + in_quotes(value));
  }
  return std::string{value};
}

std::string stream(const Context& context, std::string_view value) {
  return lower(value) == "none" ? "/dev/null" : path(context, value);
}

}  // namespace

void name(const Context& context, std::string_view value) {
  context.request.spec.name = parse_name(value);
}

void comment(const Context& context, std::string_view value) {
  context.request.spec.labels[std::string{labels::comment}] = value;
}

void partition(const Context& context, std::string_view value) {
  context.policies().partition = parse_name(value);
}

void account(const Context& context, std::string_view value) {
  context.policies().account = parse_name(value);
}

void qos(const Context& context, std::string_view value) {
  context.policies().qos = parse_name(value);
}

void reservation(const Context& context, std::string_view value) {
  context.policies().reservation = parse_name(value);
}

void priority(const Context& context, std::string_view value) {
  context.policies().priority = parse_priority(value);
}

void hold(const Context& context, std::string_view) { context.policies().hold = true; }

void begin(const Context& context, std::string_view value) {
  context.policies().begin = parse_begin_time(value, context.here.now);
}

void dependency(const Context& context, std::string_view value) {
  context.policies().dependencies = parse_dependencies(value);
}

void array(const Context& context, std::string_view value) {
  context.request.spec.array = parse_array(value);
}

void no_requeue(const Context& context, std::string_view) { context.policies().requeue = false; }

void dry_run(const Context& context, std::string_view) { context.request.dry_run = true; }

void tasks(const Context& context, std::string_view value) {
  context.shape().tasks = parse_integer(value, 1, limits::tasks);
}

void exclude(const Context& context, std::string_view value) {
  context.shape().excluded_hosts = host_names(value);
}

void constraint(const Context& context, std::string_view value) {
  context.shape().features = parse_features(value);
}

void folder(const Context& context, std::string_view value) {
  context.streams().folder = path(context, value);
}

void input(const Context& context, std::string_view value) {
  context.streams().input = stream(context, value);
  context.request.input_place = context.place;
}

void output(const Context& context, std::string_view value) {
  context.streams().output = stream(context, value);
  context.request.output_place = context.place;
}

void error(const Context& context, std::string_view value) {
  context.streams().error = stream(context, value);
  context.request.error_place = context.place;
}

void time_limit(const Context& context, Duration limit) {
  context.request.unlimited_time = limit == Duration::zero();
  context.policies().time_limit = limit == Duration::zero() ? std::nullopt : std::optional{limit};
}

std::vector<std::string> host_names(std::string_view list) {
  const auto written = expand_host_list(list);
  const std::set<std::string> distinct{written.begin(), written.end()};
  return {distinct.begin(), distinct.end()};
}

}  // namespace troupe::config::effect
