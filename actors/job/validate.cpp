#include "actors/job/validate.hpp"

#include <algorithm>
#include <csignal>
#include <set>

#include "actors/scheduling/constraints.hpp"
#include "protocol/records/codec.hpp"
#include "protocol/records/text.hpp"

namespace troupe {
namespace {

/// So that an amount times the most tasks still fits in 63 bits.
constexpr int64_t most_of_a_resource = int64_t{1} << 42;
constexpr int64_t most_memory = int64_t{1} << 60;
constexpr Duration shortest_lease = std::chrono::milliseconds{200};

/// Keeps the first fault that it is shown.
struct Check {
  std::optional<Refusal> fault;
  std::string subject = "job";

  void that(bool holds, std::string_view otherwise) {
    if (!holds && !fault) fault = Refusal{RefusalKind::invalid, std::string{otherwise}};
  }

  void at_most(uint64_t count, uint64_t limit, std::string_view what) {
    if (count <= limit || fault) return;
    fault = Refusal{RefusalKind::over_limit, "the " + subject + " has " + std::to_string(count) +
                                                 ' ' + std::string{what} + ", and the limit is " +
                                                 std::to_string(limit)};
  }

  void duration(std::optional<Duration> value) {
    that(!value || (*value >= Duration::zero() && *value <= limits::longest_duration),
         "a duration must be between 0 and 100 years");
  }

  void instant(std::optional<Instant> value) {
    that(!value || std::chrono::abs(value->time_since_epoch()) <= limits::longest_duration * 10,
         "a begin time must be within 1000 years of 1970");
  }

  void signal(int number) { that(number > 0 && number < NSIG, "there is no such signal"); }

  void resources(const Resources& amount, uint64_t times) {
    const auto in_range = [](int64_t value, int64_t most) { return value >= 0 && value <= most; };
    that(in_range(amount.millicpus, most_of_a_resource) &&
             in_range(amount.memory_bytes, most_memory / std::max<int64_t>(times, 1)) &&
             std::ranges::all_of(
                 amount.counted,
                 [&](auto& item) { return in_range(item.second, most_of_a_resource); }),
         "an amount of CPUs, memory or another resource is negative or beyond any machine");
  }

  void demand(const Demand& demand) {
    uint64_t tasks = 0;
    for (const auto& chunk : demand.chunks) {
      that(chunk.count > 0 && chunk.tasks_each > 0 && chunk.each.millicpus > 0,
           "each part of a job needs a task and some CPU");
      at_most(tasks += uint64_t{chunk.count} * chunk.tasks_each, limits::tasks, "tasks");
    }
    that(tasks > 0, "the job has no tasks");
    for (const auto& chunk : demand.chunks) resources(chunk.each, tasks);
    resources(demand.per_node, 1);
    resources({.counted = demand.licenses}, 1);
    placement_rules(demand, tasks);
  }

  void placement_rules(const Demand& demand, uint64_t tasks) {
    auto rules = demand.affinities.size() + demand.spreads.size();
    that(rules == 0 || tasks == 1, "only a job of one task can have affinities and spreads");
    const auto check_each = [&](const std::vector<Constraint>& constraints) {
      for (const auto& constraint : constraints) {
        if (constraint.relation == Relation::equals) continue;
        at_most(rules += std::max<size_t>(constraint.values.size(), 1), limits::placement_rules,
                "rules for its placement");
        if (const auto problem = fault ? std::nullopt : fault_in(constraint)) that(false, *problem);
      }
    };
    for (const auto& chunk : demand.chunks) check_each(chunk.constraints);
    for (const auto& affinity : demand.affinities) check_each(affinity.constraints);
    at_most(rules, limits::placement_rules, "rules for its placement");
  }

  void group(const std::vector<Task>& tasks) {
    at_most(tasks.size(), limits::group_tasks, "tasks");
    at_most(encode(tasks).size(), limits::task_plan_bytes, "bytes in its tasks' plans");
    std::set<std::string> names{"", ".", "..", "alloc"};
    bool has_main = false;
    for (const auto& [name, command, plan] : tasks) {
      at_most(name.size(), limits::task_name_bytes, "bytes in a task's name");
      that(names.insert(name).second && name.find_first_of(std::string{'/', '\0'}) == name.npos,
           "each task needs a name of its own, which can name a folder and is not 'alloc'");
      that(plan && (!plan->command.empty() || !plan->driver.empty()), "a task has nothing to run");
      if (!plan) return;
      has_main = has_main || plan->phase == TaskPhase::main;
      signal(plan->kill_signal);
      that(plan->logs.file_bytes > 0, "a log file must have room for something");
      for (const auto time :
           {plan->kill_delay, plan->kill_timeout, plan->restart.interval, plan->restart.delay}) {
        duration(time);
      }
    }
    that(has_main, "the job has no main task");
  }

  void array(const ArraySpec& array) {
    int64_t previous = -1;
    for (const auto& [first, last, step] : array.ranges) {
      that(first > previous && last >= first && step > 0 && (last - first) % step == 0 &&
               last <= limits::array_index,
           "an array's ranges must ascend without overlap");
      previous = last;
    }
    that(previous >= 0 && array.max_running != 0U, "an array needs an element that may run");
    if (!fault) at_most(array.size(), limits::array_elements, "array elements");
  }

  void dependencies(const std::vector<Dependency>& terms) {
    at_most(terms.size(), limits::dependencies, "dependencies");
    for (const auto& term : terms) duration(term.delay);
  }

  void policies(const Policies& policies) {
    dependencies(policies.dependencies.terms);
    instant(policies.begin);
    duration(policies.time_limit);
    duration(policies.retry_delay);
    duration(policies.stop_after_disconnect);
    duration(policies.kill_timeout);
    if (const auto& pace = policies.retry_pace) {
      duration(pace->longest_delay);
      duration(pace->window);
    }
    that(policies.stop_after_disconnect.value_or(shortest_lease) >= shortest_lease,
         "--stop-after-disconnect must be at least 200ms");
    that(policies.time_limit != Duration::zero(), "a time limit must be more than 0");
    at_most(policies.retries, limits::retries, "retries");
    if (!policies.warning) return;
    signal(policies.warning->signal);
    duration(policies.warning->before);
  }

  void step(const StepRequest& request) {
    const auto& demand = request.demand;
    subject = "step";
    that(!request.key.empty(), "a step needs a key");
    at_most(request.key.size(), limits::key_bytes, "bytes in its key");
    at_most(request.name.size(), limits::name_bytes, "bytes in its name");
    at_most(encode(request).size(), limits::spec_bytes, "bytes in its description");
    that(demand.tasks != 0U && demand.nodes != 0U && demand.tasks_per_node != 0U &&
             demand.millicpus_per_task > 0,
         "a step needs a node, a task and some CPU");
    that(!demand.tasks || demand.tasks >= demand.nodes,
         "a step needs a task for each of its nodes");
    at_most(demand.tasks.value_or(0), limits::tasks, "tasks");
    at_most(demand.tasks_per_node.value_or(0), limits::step_tasks_per_node, "tasks on a node");
    resources({demand.millicpus_per_task, demand.memory_bytes_per_task},
              limits::step_tasks_per_node);
    resources({0, demand.memory_bytes_per_node}, 1);
    duration(request.time_limit);
    that(request.time_limit != Duration::zero(), "a time limit must be more than 0");
  }
};

}  // namespace

std::optional<Refusal> fault_in(const JobSpec& spec) {
  Check check;
  check.at_most(spec.name.size(), limits::name_bytes, "bytes in its name");
  check.at_most(encode(spec).size(), limits::spec_bytes, "bytes in its description");
  const bool is_allocation = spec.executor == allocation_executor;
  check.that(!spec.executor.empty(), "a job needs an executor, such as 'process'");
  check.that(!is_allocation || (!spec.array && spec.policies.retries == 0),
             "an allocation cannot be an array, or have retries");
  check.that(spec.streams.folder.starts_with('/'), "the job's folder must be an absolute path");
  check.demand(spec.demand);
  check.policies(spec.policies);
  if (spec.array) check.array(*spec.array);
  return check.fault;
}

std::optional<Refusal> fault_in(const api::Submit& submission) {
  const auto& payload = submission.payload;
  Check check{fault_in(submission.spec)};
  check.at_most(submission.key.size(), limits::key_bytes, "bytes in its key");
  check.at_most(payload.script.size(), limits::script_bytes, "bytes in its script");
  check.at_most(payload.environment.size(), limits::environment_bytes, "bytes in its environment");
  if (submission.spec.executor == group_executor) {
    check.group(payload.tasks);
    return check.fault;
  }
  const bool is_allocation = submission.spec.executor == allocation_executor;
  check.that(payload.tasks.size() == 1 || (is_allocation && payload.tasks.empty()),
             "a job runs one script or command");
  for (const auto& task : payload.tasks) {
    check.that(!task.plan, "only the tasks of a group can have a plan");
    const auto words = join(task.command, " ");
    check.at_most(words.size(), limits::command_bytes, "bytes in its command");
    check.that(words.find('\0') == std::string::npos, "a command cannot hold a NUL byte");
    check.that(is_allocation || !payload.script.empty() || !task.command.empty(),
               "the job has nothing to run");
  }
  return check.fault;
}

std::optional<Refusal> fault_in(const command::Any& command) {
  Check check;
  if (const auto* signal = std::get_if<command::Signal>(&command)) check.signal(signal->signal);
  if (const auto* start = std::get_if<command::StartStep>(&command)) check.step(start->request);
  if (const auto* cancel = std::get_if<command::CancelStep>(&command)) {
    check.at_most(cancel->cause.size(), limits::name_bytes, "bytes in the cause of a stop");
    check.duration(cancel->grace);
  }
  if (const auto* update = std::get_if<command::Update>(&command)) {
    check.that(!update->is_empty(), "the update changes nothing");
    check.resources(
        {update->millicpus_per_task.value_or(0), update->memory_bytes_per_node.value_or(0)}, 1);
  }
  return check.fault;
}

}  // namespace troupe
