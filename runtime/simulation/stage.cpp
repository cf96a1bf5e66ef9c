#include "runtime/simulation/stage.hpp"

#include <utility>

namespace troupe::simulation {

using namespace std::chrono_literals;

Stage::Stage(uint64_t seed)
    : random{seed},
      scheduler_{dynamic_cast<caf::scheduler::test_coordinator&>(system_.scheduler())} {
  scheduler_.run();
}

Stage::~Stage() {
  stop();
  scheduler_.clock().cancel_all();
  scheduler_.run();
}

void Stage::start(const ChildSpec& root) {
  roots_[root.path] =
      root.start({&context, std::make_shared<Vitals>(root.path, root.kind), &system_});
}

void Stage::begin_to_stop(const std::string& root) {
  if (roots_[root]) caf::anon_send_exit(roots_[root], caf::exit_reason::user_shutdown);
}

bool Stage::stop() {
  for (const auto& [path, root] : roots_) begin_to_stop(path);
  step(SIZE_MAX);
  roots_.clear();
  return system_.registry().running() == 0 && actors().empty();
}

void Stage::step(size_t count) {
  for (auto& jobs = scheduler_.jobs; count > 0 && !jobs.empty(); --count) {
    std::swap(jobs.front(), jobs[random() % jobs.size()]);
    scheduler_.try_run_once();
  }
}

bool Stage::advance_to_next_timer(caf::actor_clock::time_point limit) {
  auto& clock = scheduler_.clock();
  const auto next =
      clock.schedule().empty() ? limit : std::min(limit, clock.schedule().begin()->first);
  const auto fired = clock.advance_time(std::max(next - clock.now(), 0ns));
  step(SIZE_MAX);
  return fired > 0 || next < limit;
}

std::optional<Duration> Stage::first_timer() const {
  const auto& timers = scheduler_.clock().schedule();
  if (timers.empty()) return std::nullopt;
  return std::chrono::ceil<Duration>(timers.begin()->first.time_since_epoch());
}

void Stage::move_clock_to(Duration time) {
  auto& clock = scheduler_.clock();
  clock.advance_time(std::max(time - clock.now().time_since_epoch(), 0ns));
}

void Stage::run_for(Duration span) {
  const auto end = scheduler_.clock().now() + span;
  step(SIZE_MAX);
  while (advance_to_next_timer(end)) continue;
}

bool Stage::run_until(const std::function<bool()>& condition) {
  const auto end = scheduler_.clock().now() + 24h;
  step(SIZE_MAX);
  while (!condition()) {
    if (!advance_to_next_timer(end)) return false;
  }
  return true;
}

void Stage::crash(const std::string& path) {
  if (const auto actor = context.directory.find(Address<Interface<>>{path}))
    caf::anon_send(actor, Crash{});
}

std::vector<ActorSummary> Stage::actors() const {
  std::vector<ActorSummary> all;
  context.directory.walk("", [&](const std::shared_ptr<Vitals>& actor) {
    all.push_back(actor->summary());
    return Directory::Walk::on;
  });
  return all;
}

Instant Stage::now() const {
  return Instant{std::chrono::floor<Duration>(scheduler_.clock().now().time_since_epoch())};
}

void Stage::log(LogLevel level, std::string_view path, std::string_view text) {
  if (level == LogLevel::error) errors.push_back(std::string{path} + ": " + std::string{text});
}

}  // namespace troupe::simulation
