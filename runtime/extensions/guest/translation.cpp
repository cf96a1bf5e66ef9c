#include "runtime/extensions/guest/translation.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "config/job/layout.hpp"
#include "protocol/records/attributes.hpp"
#include "protocol/records/executors.hpp"

namespace troupe::hosting {
namespace {

static_assert(static_cast<size_t>(ext::JobState::launch_failed) + 1 ==
              std::size(names_of<JobState>));

constexpr double most_cpus = 1e6;

ext::JobState state_of(JobState state) { return static_cast<ext::JobState>(state); }

std::optional<ext::Outcome> outcome_of(const std::optional<Outcome>& outcome) {
  if (!outcome) return std::nullopt;
  return ext::Outcome{state_of(outcome->state), exit_code(*outcome), outcome->detail};
}

ext::Attempt attempt_of(const Attempt& attempt) {
  ext::Attempt shown{.outcome = outcome_of(attempt.outcome),
                     .cpu_time = attempt.usage.cpu,
                     .peak_memory = attempt.usage.peak_memory_bytes};
  for (const auto& share : attempt.shares) {
    shown.nodes.push_back(share.node);
    shown.memory = std::max(shown.memory, share.resources.memory_bytes);
  }
  return shown;
}

ext::JobEvent event_of(uint64_t sequence, const NamedEvent& named) {
  const auto& what = named.event.what;
  ext::JobEvent shown{sequence,   named.event.at, to_text(named.job), named.owner.name,
                      named.name, kind_of(what),  describe(what)};
  if (const auto* end = std::get_if<event::Ended>(&what)) shown.outcome = outcome_of(end->outcome);
  if (const auto* end = std::get_if<event::AttemptEnded>(&what))
    shown.outcome = outcome_of(end->outcome);
  return shown;
}

ext::NodeEvent event_of(uint64_t sequence, const NodeEvent& event) {
  const auto word = [](auto value) { return std::string{name_of(value)}; };
  return {sequence,          event.at,           event.node,         word(event.liveness),
          word(event.power), word(event.intent), word(event.health), event.schedulable,
          event.detail};
}

ext::Texts label_changes(const ext::Texts& before, const ext::Texts& after) {
  auto changes = after;
  for (const auto& [name, value] : before) {
    const auto [entry, is_removed] = changes.emplace(name, "");
    if (!is_removed && entry->second == value) changes.erase(entry);
  }
  return changes;
}

std::string fresh_key() {
  std::random_device device;
  std::uniform_int_distribution<uint64_t> any;
  return uuid_text(any(device), any(device));
}

}  // namespace

ext::Terms terms_of(const JobSpec& spec) {
  const auto& policies = spec.policies;
  const auto first = spec.demand.chunks.empty() ? Chunk{} : spec.demand.chunks.front();
  const int64_t millicpus = first.each.millicpus / std::max(first.tasks_each, 1U);
  return {.name = spec.name,
          .executor = spec.executor,
          .partition = policies.partition,
          .account = policies.account,
          .qos = policies.qos,
          .reservation = policies.reservation,
          .cpus = static_cast<double>(millicpus) / millis_per_cpu,
          .memory = spec.demand.per_node.memory_bytes,
          .time_limit = policies.time_limit,
          .priority = policies.priority,
          .retries = policies.retries,
          .hold = policies.hold,
          .labels = spec.labels};
}

ext::Job job_of(const Job& job) {
  ext::Job shown{.id = to_text(job.ref()),
                 .user = job.owner.name,
                 .state = state_of(job.state),
                 .is_array = job.array.has_value(),
                 .terms = terms_of(job.spec),
                 .folder = job.spec.streams.folder,
                 .submitted_at = job.submitted_at,
                 .outcome = outcome_of(job.outcome)};
  shown.terms.hold = job.held;
  std::ranges::transform(job.attempts, std::back_inserter(shown.attempts), attempt_of);
  return shown;
}

ext::Submission submission_of(const User& owner, const api::Submit& request) {
  const auto& spec = request.spec;
  ext::Submission shown{.terms = terms_of(spec),
                        .user = owner.name,
                        .uid = owner.uid,
                        .folder = spec.streams.folder,
                        .script = request.payload.script,
                        .tasks = 0,
                        .gpus = config::total_of(spec.demand).count_of(gpu),
                        .elements = spec.array ? spec.array->size() : 0,
                        .is_trial = request.is_trial};
  for (const auto& chunk : spec.demand.chunks)
    shown.tasks += uint64_t{chunk.count} * chunk.tasks_each;
  if (const auto& tasks = request.payload.tasks; !tasks.empty()) {
    shown.command = tasks.front().plan ? tasks.front().plan->command : tasks.front().command;
  }
  return shown;
}

ext::Launch launch_of(const LaunchSpec& launch, const std::string& node, const Task* task) {
  const auto& [attempt, step] = launch.step;
  const auto& element = launch.element;
  ext::Launch shown{
      .job = to_text(element ? JobRef{element->array, element->index} : JobRef{attempt.job}),
      .attempt = attempt.number,
      .user = launch.owner.name,
      .uid = launch.owner.uid,
      .gid = launch.owner.gid,
      .terms = terms_of(launch.spec),
      .folder = launch.spec.streams.folder};
  if (step > 0) shown.step = shown_number(step);
  const auto share = std::ranges::find(launch.shares, node, &Share::node);
  if (share != launch.shares.end()) shown.gpus = share->gpu_indices;
  if (task == nullptr) return shown;
  shown.folder = "${TROUPE_ATTEMPT_FOLDER}";
  shown.task = task->name;
  shown.task_config = task->plan.value().driver_config;
  return shown;
}

void deliver(const FeedEntry& entry, ext::Extension& extension) {
  std::visit(
      Overloaded{
          [&](const NamedEvent& it) { extension.on_job_event(event_of(entry.sequence, it)); },
          [&](const NodeEvent& it) { extension.on_node_event(event_of(entry.sequence, it)); },
      },
      entry.what);
}

command::Update changes_between(const ext::Terms& before, const ext::Terms& after) {
  const auto changed = [&](auto field) {
    return after.*field == before.*field ? std::nullopt : std::optional{after.*field};
  };
  command::Update changes{.name = changed(&ext::Terms::name),
                          .priority = changed(&ext::Terms::priority),
                          .retries = changed(&ext::Terms::retries),
                          .memory_bytes_per_node = changed(&ext::Terms::memory),
                          .partition = changed(&ext::Terms::partition),
                          .account = changed(&ext::Terms::account),
                          .qos = changed(&ext::Terms::qos)};
  if (after.time_limit != before.time_limit)
    changes.time_limit = after.time_limit.value_or(Duration{});
  if (after.labels != before.labels) changes.labels = label_changes(before.labels, after.labels);
  if (const auto cpus = changed(&ext::Terms::cpus)) {
    const bool is_in_range = *cpus > 0 && *cpus <= most_cpus;
    if (!is_in_range) throw std::invalid_argument{"`cpus` must be above 0, and at most a million"};
    changes.millicpus_per_task = std::llround(*cpus * millis_per_cpu);
  }
  return changes;
}

void impose(const ext::Terms& terms, JobSpec& spec) {
  const auto is_special = [](const std::string& name) {
    return is_built_in_executor(name) && name != "process";
  };
  if (terms.executor != spec.executor &&
      (is_special(spec.executor) || is_special(terms.executor))) {
    throw ext::Refusal{"the job must have the executor '" + terms.executor +
                       "', which an interactive job or a Nomad job cannot be given or made into"};
  }
  command::apply(changes_between(terms_of(spec), terms), spec);
  spec.executor = terms.executor;
  spec.policies.reservation = terms.reservation;
  spec.policies.hold = terms.hold;
}

api::Submit submit_of(const ext::NewJob& job) {
  if (job.user.empty()) throw std::invalid_argument{"a NewJob needs a user"};
  api::Submit request{
      .spec{.demand{{Chunk{}}}, .streams{.folder = job.folder, .output = job.output}},
      .payload{.script = job.script, .tasks{{"main", job.command}}},
      .key = job.key.empty() ? fresh_key() : job.key,
      .user = job.user};
  impose(job.terms, request.spec);
  if (job.terms.name.empty())
    request.spec.name = job.script.empty() && !job.command.empty() ? job.command.front() : "script";
  for (const auto& [name, value] : job.environment) {
    request.payload.environment.append(name).append(1, '=').append(value).append(1, '\0');
  }
  return request;
}

}  // namespace troupe::hosting
