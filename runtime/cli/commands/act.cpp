// The commands that act on jobs: cancel, hold, release, requeue, update and signal.

#include <algorithm>

#include "config/submission.hpp"
#include "config/values.hpp"
#include "runtime/cli/acting.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/views/clock.hpp"

namespace troupe::cli {
namespace {

struct Targets {
  std::vector<std::string> ids;
  bool json = false;

  void parse(Grammar& grammar) {
    grammar.operands("ID", ids, "Jobs, arrays or elements").json(json).parse();
  }
};

int act(const Targets& targets, const command::Any& command) {
  Acting acting;
  for (const auto job : jobs_named(targets.ids)) acting.on(to_text(job), api::Act{job, command});
  return acting.conclude(targets.json);
}

int act_without_options(const Invocation& call, const command::Any& command) {
  Targets targets;
  Grammar grammar{call};
  targets.parse(grammar);
  return act(targets, command);
}

SignalTarget target_named(const std::string& word) {
  if (const auto target = enum_named<SignalTarget>(word)) return *target;
  throw UsageError{"--to takes leader, children, steps or all, not '" + word + "'"};
}

}  // namespace

int commands::cancel(const Invocation& call) {
  return act_without_options(call, command::Cancel{});
}

int commands::hold(const Invocation& call) {
  return act_without_options(call, command::Hold{.binds_owner = true});
}

int commands::release(const Invocation& call) {
  return act_without_options(call, command::Release{});
}

int commands::requeue(const Invocation& call) {
  Targets targets;
  command::Requeue requeue;
  targets.parse(Grammar{call}.flag("--hold", requeue.hold, "Leave them held"));
  return act(targets, requeue);
}

int commands::update(const Invocation& call) {
  auto words = call.words;
  if (std::erase(words, "--help") + std::erase(words, "-h") > 0) {
    throw HelpWanted{call.summary +
                     ".\nUsage: troupe update ID... OPTIONS [--json]\n\n"
                     "The name and time limit can change until a job ends; the rest only while it "
                     "is pending.\n\nOptions:\n" +
                     config::update_options_help()};
  }
  const bool json = std::erase(words, "--json") > 0;
  const auto options =
      std::ranges::find_if(words, [](auto& word) { return word.starts_with('-'); });
  if (options == words.begin() || options == words.end()) {
    throw UsageError{"name the jobs and then the changes, as in `troupe update 12 --time 2h`"};
  }
  return act({{words.begin(), options}, json},
             config::read_update({options, words.end()}, wall_clock()));
}

int commands::signal(const Invocation& call) {
  Targets targets;
  std::string name;
  std::optional<std::string> reach;
  targets.parse(Grammar{call}
                    .operand("SIGNAL", name, "Like USR1, SIGTERM or 10")
                    .option("--to", "WHOM", reach,
                            "leader (the job's first process), children or all (the default)"));
  // `signal 12 USR1` can only mean `signal USR1 12`.
  if (parse_job_ref(name) && !parse_job_ref(targets.ids.back())) {
    targets.ids.insert(targets.ids.begin(), std::exchange(name, targets.ids.back()));
    targets.ids.pop_back();
  }
  return act(targets,
             command::Signal{config::parse_signal(name), target_named(reach.value_or("all"))});
}

}  // namespace troupe::cli
