#include "config/job/effects.hpp"
#include "config/scan.hpp"
#include "config/slurm/effects.hpp"
#include "config/slurm/resource_values.hpp"
#include "config/values.hpp"
#include "protocol/records/limits.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config::slurm::effect {
namespace {

int64_t parse_count(std::string_view text) { return parse_integer(text, 1, limits::tasks); }

int64_t parse_node_count(std::string_view text) {
  const bool thousands = text.ends_with('k') || text.ends_with('K');
  return thousands ? parse_count(text.substr(0, text.size() - 1)) * 1024 : parse_count(text);
}

/// Megabytes unless it has a unit, and whole ones. Zero is all that a node has.
void set_memory(const Context& context, std::string_view value, MemoryPer per) {
  const auto text = trim(value);
  const bool is_bare = !text.empty() && is_digit(text.front()) && is_digit(text.back());
  const Memory asked{.bytes = parse_size(std::string{text} + (is_bare ? "M" : ""))};
  const int64_t bytes = asked.mebibytes() * mebibyte;
  if (contains(text, '.')) {
    context.warn("Slurm takes no fractions; read " + in_quotes(value) + " as " +
                 std::to_string(asked.mebibytes()) + 'M');
  }
  context.shape().memory = Memory{bytes, bytes == 0 ? MemoryPer::node : per, bytes == 0};
}

void set_hosts(const Context& context, std::string_view list) {
  context.shape().hosts = config::effect::host_names(list);
  context.shape().needs_every_host = true;
}

}  // namespace

void nodes(const Context& context, std::string_view value) {
  // A range, "2-8", or a choice of sizes, "2,4,8" or "2-8:2".
  const auto sizes = split(cut(value, ':').first, "-,");
  int64_t most = 0;
  for (const auto size : sizes) {
    if (size.empty() || parse_node_count(size) < most) {
      fail_expecting("a number of nodes, or a range such as 2-4", value);
    }
    most = parse_node_count(size);
  }
  if (contains(value, ':')) {
    if (sizes.size() == 1) fail_expecting("a number of nodes, or a range such as 2-4", value);
    parse_count(cut(value, ':').second);
  }
  const int64_t least = parse_node_count(sizes.front());
  if (most > least) context.warn("of a range of nodes, the job gets the fewest that will do");
  context.shape().nodes = least;
  context.shape().most_nodes = most;
}

void tasks_per_node(const Context& context, std::string_view value) {
  context.shape().tasks_per_node = parse_count(value);
}

void tasks_per_gpu(const Context& context, std::string_view value) {
  context.shape().tasks_per_gpu = parse_count(value);
}

void cpus_per_task(const Context& context, std::string_view value) {
  context.shape().millicpus_per_task = parse_count(value) * millis_per_cpu;
}

void cpus_per_gpu(const Context& context, std::string_view value) {
  context.shape().cpus_per_gpu = parse_count(value);
}

void least_cpus(const Context& context, std::string_view value) {
  context.shape().least_cpus_per_node = parse_count(value);
}

void overcommit(const Context& context, std::string_view) { context.shape().overcommit = true; }

void exclusive(const Context& context, std::string_view value) {
  const auto scope = lower(value);
  if (scope == "user" || scope == "mcs" || scope == "topo") {
    context.warn("the scope " + in_quotes(value) + " is not known here; the job gets whole nodes");
  } else if (!scope.empty() && scope != "exclusive") {
    fail_expecting("no value, or user, mcs or topo", value);
  }
  context.request.spec.demand.exclusive = true;
}

void memory_per_node(const Context& context, std::string_view value) {
  set_memory(context, value, MemoryPer::node);
}

void memory_per_cpu(const Context& context, std::string_view value) {
  set_memory(context, value, MemoryPer::cpu);
}

void memory_per_gpu(const Context& context, std::string_view value) {
  set_memory(context, value, MemoryPer::gpu);
}

void gres(const Context& context, std::string_view value) {
  context.shape().counted_per_node = parse_gres(value);
}

void gpus(const Context& context, std::string_view value) {
  context.shape().gpus_per_job = parse_gpus(value);
}

void gpus_per_node(const Context& context, std::string_view value) {
  context.shape().gpus_per_node = parse_gpus(value);
}

void gpus_per_socket(const Context& context, std::string_view value) {
  gpus_per_node(context, value);
  context.warn("a node counts as one socket here; use --gpus-per-node");
}

void gpus_per_task(const Context& context, std::string_view value) {
  context.shape().counted_per_task = parse_gpus(value);
}

void tres_per_task(const Context& context, std::string_view value) {
  std::vector<std::string> others;
  for (auto entry : split(value, ",")) {
    if (skip(entry, "cpu=") || skip(entry, "cpu:")) {
      cpus_per_task(context, entry);
    } else {
      others.emplace_back(entry);
    }
  }
  if (!others.empty()) context.shape().counted_per_task = parse_gres(join(others, ","));
}

void licenses(const Context& context, std::string_view value) {
  context.request.spec.demand.licenses = parse_licenses(value);
}

void node_list(const Context& context, std::string_view value) {
  contains(value, '/') ? node_file(context, value) : set_hosts(context, value);
}

void node_file(const Context& context, std::string_view value) {
  set_hosts(context, context.here.read_file(std::string{value}));
}

}  // namespace troupe::config::slurm::effect
