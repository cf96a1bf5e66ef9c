#include "pretend_programs.hpp"

#include "actors/core/spawn.hpp"
#include "protocol/interfaces/catalogue.hpp"
#include "protocol/records/text.hpp"

namespace troupe::test {
namespace {

class PretendPrograms : public Actor {
 public:
  using Handle = Interface<Answers<RunHook>, Takes<KillHook>, Answers<SwitchPower>>;

  PretendPrograms(Birth birth, std::string node, PretendSite* site)
      : Actor{std::move(birth)}, node_{std::move(node)}, site_{*site} {}

  void on(RunHook& hook, const Answer<HookResult>& answer) {
    run({std::string{name_of(hook.hook)}, node_, hook.attempt}, answer);
  }

  void on(KillHook&) { site_.runs.push_back({"kill", node_}); }

  void on(SwitchPower& request, const Answer<HookResult>& answer) {
    if (!run({std::string{name_of(request.action)}, join(request.nodes, ",")}, answer)) return;
    for (const auto& node : request.nodes) site_.switch_power(request.action, node);
  }

 private:
  bool run(const PretendSite::Run& run, const Answer<HookResult>& answer) {
    site_.runs.push_back(run);
    const auto& fault = site_.faults[run.program + ' ' + run.node];
    const Duration takes =
        fault == "hangs" ? config()->timeouts.hook : std::chrono::milliseconds{100};
    running_.emplace(steady_now() + takes, [answer, fault] { answer({fault}); });
    on_deadline({});
    return fault.empty();
  }

  void on_deadline(std::string_view) override {
    while (!running_.empty() && running_.begin()->first <= steady_now()) {
      running_.extract(running_.begin()).mapped()();
    }
    if (running_.empty()) return;
    arm("next exit", std::chrono::ceil<Duration>(running_.begin()->first - steady_now()));
  }

  std::string node_;
  PretendSite& site_;
  std::multimap<SteadyTime, std::function<void()>> running_;
};

}  // namespace

size_t PretendSite::count(std::string_view program, std::string_view node,
                          std::optional<JobId> job) const {
  return std::ranges::count_if(runs, [&](const Run& run) {
    return run.program == program && run.node == node && (!job || run.about->attempt.job == job);
  });
}

ChildSpec pretend_programs(const std::string& path, const std::string& node, PretendSite& site) {
  return {path, "programs", [node, &site](Birth birth) {
            return spawn<PretendPrograms>(std::move(birth), node, &site);
          }};
}

}  // namespace troupe::test
