#include "runtime/daemon/tree/launcher_actor.hpp"

#include <algorithm>

#include "actors/core/spawn.hpp"
#include "protocol/interfaces/extensions.hpp"
#include "protocol/records/executors.hpp"

namespace troupe {
namespace {

std::optional<StepId> step_of(const launcher::Command& command) {
  return std::visit(Overloaded{[](const launcher::Launch& launch) -> std::optional<StepId> {
                                 return launch.spec->step;
                               },
                               [](const auto& other) -> std::optional<StepId> {
                                 if constexpr (requires { other.step; }) return other.step;
                                 return std::nullopt;
                               }},
                    command);
}

bool needs_extensions(const LaunchSpec& launch) {
  return !extensions_needed(launch.spec, launch.payload->tasks).empty();
}

class LauncherActor : public Actor {
 public:
  using Handle = LauncherHandle;

  LauncherActor(Birth birth, LauncherSettings settings)
      : Actor{std::move(birth)}, settings_{std::move(settings)} {}

  void on(ToHost& message) {
    // A hung launcher must be replaced before the attempts that wait for it miss their deadline.
    using namespace std::chrono_literals;
    process_->set_patience(std::clamp<Duration>(config()->timeouts.start / 2, 2s, 1h));
    pass_on(std::move(message.command));
  }

  void on(FetchOutput& fetch, const Answer<FetchOutput::Answer>& answer) {
    reads_[++last_tag_] = answer;
    process_->send(launcher::Read{last_tag_, std::move(fetch.query)});
  }

  void on(PassToStep& pass, const Answer<PassToStep::Answer>& answer) {
    deliveries_[++last_tag_] = answer;
    process_->send(launcher::Deliver{last_tag_, std::move(pass.delivery)});
  }

  void on(FromHost& message) {
    if (auto* failure = std::get_if<std::string>(&message.notice_or_failure)) {
      return fail(std::move(*failure));
    }
    const auto& node = settings_.node_name;
    std::visit(Overloaded{
                   [&](StepReport& report) {
                     const auto executor = at::executor(node, report.step.attempt);
                     tell(executor, std::move(report));
                   },
                   [&](launcher::Output& output) {
                     if (const auto read = reads_.extract(output.tag))
                       read.mapped()(std::move(output.result));
                   },
                   [&](launcher::Delivered& delivered) {
                     if (const auto delivery = deliveries_.extract(delivered.tag))
                       delivery.mapped()(std::move(delivered.result));
                   },
                   [&](auto& for_session) { tell(at::session(node), std::move(for_session)); },
               },
               std::get<launcher::Notice>(message.notice_or_failure));
  }

 private:
  void start() override {
    const auto post = [self = caf::actor_cast<LauncherHandle>(handle())](auto what) {
      caf::anon_send(self, FromHost{std::move(what)});
    };
    process_.emplace(settings_, post, post);
    enter("running");
    publish_status();
  }

  void pass_on(launcher::Command command) {
    const auto step = held_.empty() ? std::nullopt : step_of(command);
    if (step && held_.contains(*step)) return held_[*step].push_back(std::move(command));
    const auto* launch = std::get_if<launcher::Launch>(&command);
    launch != nullptr&& needs_extensions(*launch->spec) ? wrap(launch->spec)
                                                        : process_->send(command);
  }

  /// No launch gets past here without the executor that it names.
  void wrap(const std::shared_ptr<const LaunchSpec>& launch) {
    const auto step = launch->step;
    held_[step];
    // The extensions' deadlines bound the wait, one for each task at most.
    Duration longest{};
    const auto cluster = config();
    for (const auto& entry : cluster->extensions)
      longest = std::max(longest, entry.second.deadline);
    ask(
        at::extensions(settings_.node_name), Wrap{launch},
        [this, step](Wrapped& wrapped) { release(step, wrapped); },
        [this, step] {
          release(step, {.failure{.state = JobState::launch_failed,
                                  .detail = "this node's extensions are restarting",
                                  .node_at_fault = true}});
        },
        longest * std::ssize(launch->payload->tasks) + longest + patience);
  }

  void release(const StepId& step, const Wrapped& wrapped) {
    auto later = std::move(held_.extract(step).mapped());
    const bool is_given_up = std::ranges::any_of(later, [](const auto& command) {
      return std::holds_alternative<launcher::Forget>(command);
    });
    if (!wrapped.launch) {
      tell(at::executor(settings_.node_name, step.attempt),
           StepReport{.step = step, .phase = StepPhase::ended, .outcome = wrapped.failure});
    } else if (!is_given_up) {
      process_->send(launcher::Launch{wrapped.launch});
    }
    for (auto& command : later) pass_on(std::move(command));
  }

  StatusFields status() const override { return {{"pid", int64_t{process_->pid()}}}; }

  LauncherSettings settings_;
  std::optional<LauncherProcess> process_;
  std::map<uint64_t, Answer<FetchOutput::Answer>> reads_;
  std::map<uint64_t, Answer<PassToStep::Answer>> deliveries_;
  /// The steps whose launch waits for an extension, and the commands that must not overtake it.
  std::map<StepId, std::vector<launcher::Command>> held_;
  uint64_t last_tag_ = 0;
};

}  // namespace

ChildSpec launcher_actor(const LauncherSettings& settings) {
  return {at::launcher(settings.node_name).path, "launcher",
          [settings](Birth birth) { return spawn<LauncherActor>(std::move(birth), settings); }};
}

}  // namespace troupe
