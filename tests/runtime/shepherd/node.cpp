#include "node.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <sstream>

#include "runtime/shepherd/spool/spool.hpp"
#include "runtime/shepherd/system/processes.hpp"

namespace troupe::test {

bool is_alive(pid_t pid) {
  const auto process = shepherd::find_process(pid);
  return process && !process->is_zombie;
}

void kill_process(pid_t pid) {
  BOOST_REQUIRE(pid > 1);
  BOOST_REQUIRE(::kill(pid, SIGKILL) == 0);
  BOOST_REQUIRE(eventually([&] { return !is_alive(pid); }));
}

boost::test_tools::assertion_result with_memory_limits(boost::unit_test::test_unit_id) {
  static const bool available = Node{}.survey().warnings.empty();
  return available;
}

Node::Node() {
  using std::filesystem::perms;
  std::filesystem::permissions(scratch.path(), perms::all | perms::sticky_bit);
  start_launcher();
}

Node::~Node() {
  // So that a failed test leaves no job behind.
  start_launcher();
  for (const auto& step : launched_) send(launcher::Forget{step});
  std::ignore = eventually([&] {
    std::error_code gone;
    return std::filesystem::is_empty(spool + "/steps", gone) || gone || launched_.empty();
  });
  launcher.reset();
}

void Node::start_launcher() {
  launcher.reset();
  launcher = std::make_unique<LauncherProcess>(
      LauncherSettings{TROUPE_BIN_DIR "/troupe-shepherd", "/the/home", spool, node_name, 1024,
                       cpus},
      [this](launcher::Notice notice) { on_notice(std::move(notice)); }, [](auto) {});
}

void Node::start_launcher_without_cgroups() {
  launcher.reset();
  ::setenv("TROUPE_CGROUPS", "off", 1);
  start_launcher();
  ::unsetenv("TROUPE_CGROUPS");
}

void Node::kill_launcher() {
  kill_process(launcher->pid());
  launcher.reset();
}

void Node::on_notice(launcher::Notice notice) {
  const std::lock_guard lock{mutex_};
  std::visit(Overloaded{[&](StepReport& report) { reports_[report.step].push_back(report); },
                        [&](Survey& survey) { survey_ = survey; },
                        [&](StuckProcesses& stuck) { stuck_ = stuck.descriptions; },
                        [&](launcher::Output& output) { outputs_[output.tag] = output.result; },
                        [&](launcher::Delivered& back) { returns_[back.tag] = back.result; }},
             notice);
}

void Node::await(const std::function<bool()>& condition) {
  const bool came_true = eventually([&] {
    const std::lock_guard lock{mutex_};
    return condition();
  });
  if (!came_true) throw std::runtime_error{"the launcher did not say what was awaited"};
}

LaunchSpec Node::job(Payload payload) {
  if (payload.environment.empty()) payload.environment = std::string{"PATH=/usr/bin:/bin"} + '\0';
  return {.step = {{++last_job_, 1}},
          .owner = {::geteuid(), ::getegid(), "tester"},
          .spec = {.name = "test", .streams = {.folder = scratch.path()}},
          .shares = {{.node = "n2", .resources = {.millicpus = 1000}, .tasks = 1}},
          .payload = std::make_shared<Payload>(std::move(payload)),
          .kill_timeout = std::chrono::minutes{10}};
}

LaunchSpec Node::command(std::vector<std::string> words) {
  return job({.tasks = {{.command = std::move(words)}}});
}

StepId Node::launch(const LaunchSpec& spec) {
  launched_.insert(spec.step);
  send(launcher::Launch{std::make_shared<LaunchSpec>(spec)});
  return spec.step;
}

StepReport Node::reaches(const StepId& step, StepPhase phase) {
  StepReport last;
  await([&] { return reports_.contains(step) && (last = reports_[step].back()).phase >= phase; });
  return last;
}

Outcome Node::outcome(const StepId& step) {
  return reaches(step, StepPhase::ended).outcome.value();
}

std::string Node::output_of(const LaunchSpec& spec) {
  const auto ended = run(spec);
  BOOST_TEST(ended.state == JobState::succeeded,
             ended.detail + "; " + kept(spec.step, OutputStream::err));
  return kept(spec.step, OutputStream::out);
}

StepReport Node::inspect(const StepId& step) {
  send(launcher::Inspect{step});
  survey();  // Commands are answered in order.
  return reaches(step, StepPhase::absent);
}

Survey Node::survey() {
  std::optional<Survey> taken;
  send(launcher::TakeSurvey{});
  await([&] { return (taken = std::exchange(survey_, std::nullopt)).has_value(); });
  return taken.value();
}

Result<OutputChunk> Node::read(OutputQuery query) {
  if (query.owner.name.empty()) query.owner = {::geteuid(), ::getegid(), "tester"};
  if (query.max_bytes == 0) query.max_bytes = 1U << 20;
  const auto tag = ++last_tag_;
  send(launcher::Read{tag, std::move(query)});
  Result<OutputChunk> result;
  await([&] { return outputs_.contains(tag) && (result = outputs_[tag], true); });
  return result;
}

std::string Node::kept(const StepId& step, OutputStream stream, uint64_t offset) {
  return std::get<OutputChunk>(read({.step = step, .stream = stream, .offset = offset})).bytes;
}

uint64_t Node::deliver(Delivery delivery) {
  send(launcher::Deliver{++last_tag_, std::move(delivery)});
  return last_tag_;
}

Result<ReturnDelivery> Node::delivered(uint64_t tag) {
  Result<ReturnDelivery> result;
  await([&] { return returns_.contains(tag) && (result = returns_.extract(tag).mapped(), true); });
  return result;
}

std::vector<std::string> Node::stuck() {
  const std::lock_guard lock{mutex_};
  return stuck_;
}

std::vector<StepPhase> Node::phases_reported(const StepId& step) {
  const std::lock_guard lock{mutex_};
  std::vector<StepPhase> phases;
  for (const auto& report : reports_[step]) phases.push_back(report.phase);
  return phases;
}

std::vector<pid_t> Node::pids_in(std::string_view file) const {
  BOOST_REQUIRE(eventually([&] { return scratch.read(file).ends_with('\n'); }));
  std::istringstream line{scratch.read(file)};
  std::vector<pid_t> pids;
  for (pid_t pid = 0; line >> pid;) pids.push_back(pid);
  return pids;
}

std::string Node::spool_file(std::string_view folder, const StepId& step) const {
  return std::filesystem::path{spool} / folder / shepherd::step_name(step);
}

}  // namespace troupe::test
