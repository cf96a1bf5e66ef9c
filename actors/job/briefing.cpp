#include "actors/job/briefing.hpp"

namespace troupe {

std::shared_ptr<const LaunchSpec> launch_spec(const Job& job,
                                              std::shared_ptr<const Payload> payload,
                                              const ClusterConfig& config) {
  const auto& attempt = job.attempts.back();
  return std::make_shared<const LaunchSpec>(LaunchSpec{.step{{job.id, attempt.number}},
                                                       .cluster = attempt.cluster,
                                                       .owner = job.owner,
                                                       .spec = job.spec,
                                                       .element = job.element,
                                                       .shares = attempt.shares,
                                                       .payload = std::move(payload),
                                                       .kill_timeout = attempt.kill_timeout,
                                                       .task_prolog = config.hooks.task_prolog,
                                                       .task_epilog = config.hooks.task_epilog,
                                                       .hook_timeout = config.timeouts.hook});
}

order::Brief brief_of(const Job& job) { return brief_of(*launch_spec(job, nullptr, {})); }

order::Brief brief_of(const LaunchSpec& launch) {
  const auto& element = launch.element;
  const auto& policies = launch.spec.policies;
  return {
      {.attempt = launch.step.attempt,
       .job = element ? JobRef{element->array, element->index} : JobRef{launch.step.attempt.job},
       .owner = launch.owner,
       .name = launch.spec.name,
       .partition = policies.partition,
       .shares = launch.shares,
       .account = policies.account,
       .qos = policies.qos,
       .reservation = policies.reservation},
      policies.stop_after_disconnect};
}

std::shared_ptr<const LaunchSpec> probe_spec(const AttemptId& probe, const NodeRecord& node,
                                             const ClusterConfig& config) {
  const Job job{
      .id = probe.job,
      .owner = node.facts.runs_as,
      .spec{.name = "probe", .demand{{Chunk{}}}, .streams{.folder = "/", .output = "/dev/null"}},
      .attempts{{.number = probe.number,
                 .shares{{.node = node.facts.name, .tasks = 1}},
                 .kill_timeout = config.timeouts.kill}}};
  Payload payload{.tasks{{.command{"/bin/sh", "-c", ":"}}}};
  return launch_spec(job, std::make_shared<const Payload>(std::move(payload)), config);
}

}  // namespace troupe
