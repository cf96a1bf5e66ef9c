// Which CPUs a step may use.

#include <sched.h>
#include <unistd.h>

#include "node.hpp"
#include "runtime/shepherd/cgroups/own_cgroup.hpp"
#include "runtime/shepherd/cpus/cpu_pool.hpp"

namespace troupe::test {
namespace {

using boost::unit_test::precondition;
using shepherd::CpuPool;

boost::test_tools::assertion_result with_two_cpus(boost::unit_test::test_unit_id) {
  return CpuPool::usable().size() >= 2;
}

boost::test_tools::assertion_result with_cpusets(boost::unit_test::test_unit_id id) {
  if (!with_two_cpus(id) || !with_memory_limits(id)) return false;
  const auto own = shepherd::own_cgroup("cpuset");
  if (!own || ::access(own->path.c_str(), W_OK) != 0) return false;
  return own->version == shepherd::CgroupVersion::v1 ||
         own->get("cgroup.controllers").find("cpuset") != std::string::npos;
}

struct BoundNode : Node {
  BoundNode() {
    cpus = std::ssize(usable);
    start_launcher();
  }

  /// Starts a job that stays, and gives its CPUs.
  std::set<uint32_t> start(int64_t millicpus) {
    auto spec = shell("exec sleep 600");
    spec.shares[0].resources.millicpus = millicpus;
    steps.push_back(launch(spec));
    last_pid = reaches(spec.step, StepPhase::running).process.value().pid;
    return cpus_of_last();
  }

  std::set<uint32_t> cpus_of_last() const {
    cpu_set_t allowed{};
    BOOST_REQUIRE(::sched_getaffinity(last_pid, sizeof allowed, &allowed) == 0);
    std::set<uint32_t> numbers;
    for (uint32_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &allowed)) numbers.insert(cpu);
    }
    return numbers;
  }

  void end(const StepId& step) {
    send(launcher::Tell{step, StopRequest{}});
    outcome(step);
  }

  void check_binding(void (Node::*restart)()) {
    (this->*restart)();
    const auto first = start(1000);
    BOOST_TEST(first.size() == 1U);
    kill_launcher();
    (this->*restart)();
    auto rest = start((cpus - 1) * 1000);
    BOOST_TEST(std::ssize(rest) == cpus - 1);
    rest.insert(first.begin(), first.end());
    BOOST_TEST(rest == all);
    end(steps[0]);
    BOOST_TEST(start(1000) == first);
    end(steps[2]);
    BOOST_TEST(start(500) == all);
  }

  std::vector<uint32_t> usable = CpuPool::usable();
  std::set<uint32_t> all{usable.begin(), usable.end()};
  std::vector<StepId> steps;
  pid_t last_pid = 0;
};

BOOST_FIXTURE_TEST_SUITE(binding, BoundNode, *precondition(with_two_cpus))

BOOST_AUTO_TEST_CASE(whole_cpus_are_never_given_twice) { check_binding(&Node::start_launcher); }

BOOST_AUTO_TEST_CASE(nor_are_they_without_cgroups) {
  check_binding(&Node::start_launcher_without_cgroups);
}

BOOST_AUTO_TEST_CASE(an_oversubscribed_node_binds_nothing) {
  ++cpus;
  start_launcher();
  BOOST_TEST(start(1000) == all);
}

BOOST_AUTO_TEST_CASE(a_cpuset_holds_a_job_that_asks_for_more, *precondition(with_cpusets)) {
  const auto given = start(1000);
  cpu_set_t every{};
  for (const auto cpu : all) CPU_SET(cpu, &every);
  ::sched_setaffinity(last_pid, sizeof every, &every);
  BOOST_TEST(cpus_of_last() == given);

  const auto cpuset =
      shepherd::locate_cgroup(read_file("/proc/self/mountinfo"),
                              read_file("/proc/" + std::to_string(last_pid) + "/cgroup"), "cpuset");
  const auto folder = std::filesystem::path{cpuset.value().path}.parent_path();
  BOOST_TEST(folder.filename().string().starts_with("troupe-jobs-"));
  end(steps[0]);
  BOOST_TEST(eventually([&] { return !std::filesystem::exists(cpuset.value().path); }));
  launcher.reset();
  BOOST_TEST(!std::filesystem::exists(folder));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(the_steps_of_an_attempt_share_its_cpus) {
  CpuPool pool{{0, 2, 70, 1}, 4, "n1"};
  const StepId script{{1, 1}, 0};
  const StepId task{{1, 1}, 1};
  pool.hold(script, pool.choose(script.attempt, 3000));
  pool.hold(task, pool.choose(task.attempt, 3000));
  pool.release(script);
  BOOST_TEST(pool.choose(script.attempt, 3000).text() == "0,2,70");
  BOOST_TEST(pool.choose({2, 1}, 1000).text() == "1");
  BOOST_TEST(pool.choose({2, 1}, 2000).empty());
  pool.release(task);
  BOOST_TEST(pool.choose({2, 1}, 4000).text() == "0,1,2,70");
}

BOOST_AUTO_TEST_CASE(nodes_that_share_a_machine_start_apart) {
  const auto first_of = [](const char* node) {
    return CpuPool{{0, 1, 2, 3}, 2, node}.choose({1, 1}, 2000).text();
  };
  BOOST_TEST(first_of("n1") == "2,3");
  BOOST_TEST(first_of("n2") == "0,1");
}

}  // namespace
}  // namespace troupe::test
