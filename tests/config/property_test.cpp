#include "tests/support/property.hpp"

#include <set>

#include "config/cluster_check.hpp"
#include "config/cluster_file.hpp"
#include "config/cluster_text.hpp"
#include "config/gpu_list.hpp"
#include "config/host_list.hpp"
#include "config/job/array_text.hpp"
#include "config/job/layout.hpp"
#include "config/limit_keys.hpp"
#include "config/slurm/sbatch_options.hpp"
#include "protocol/records/json.hpp"
#include "submitting.hpp"

namespace troupe::test {
namespace {

using std::to_string;

/// From `least` to `most`, however early in the run.
int pick(int least, int most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); }

template <class List>
auto one_of(const List& list) {
  return list[pick(0, static_cast<int>(list.size()) - 1)];
}

std::string random_directive() {
  static const Words scraps{"1",
                            "2",
                            "0",
                            "1000000",
                            "G",
                            "P",
                            "gpu",
                            "now",
                            "after",
                            "n",
                            " ",
                            " ",
                            "=",
                            "-",
                            "--",
                            ":",
                            ",",
                            "%",
                            "@",
                            "+",
                            "?",
                            "[",
                            "]",
                            "(",
                            "|",
                            "&",
                            ".",
                            "\x1b",
                            "'",
                            "\"",
                            "\\",
                            "#",
                            "/",
                            "–",
                            "“",
                            "”",
                            "$",
                            "\xe2",
                            "N",
                            "\r",
                            "999",
                            "\u00a0",
                            "99999999999999999999"};
  std::string line;
  for (int options = pick(1, 3); options > 0; --options) {
    line += " --" + std::string{one_of(config::slurm::sbatch_options()).name} + '=';
    for (int count = pick(1, 4); count > 0; --count) line += one_of(scraps);
  }
  return line;
}

Duration random_duration() {
  return Duration{pick(1000, 9000)} * one_of(std::array{1, 1000, 60'000, 86'400'000});
}

std::string random_path() { return '/' + one_of(Words{"a", "a b", "\"'#", "\\n", "é名"}); }

/// Sorted, and apart from those of any other `stem`.
Words random_hosts(const std::string& stem) {
  std::set<std::string> names;
  for (int count = pick(1, 9); count > 0; --count) {
    names.insert(stem + one_of(Words{"", "0", "-1.x"}) + to_string(pick(7, 12)));
  }
  return {names.begin(), names.end()};
}

Limits random_limits() {
  Limits limits;
  for (const auto& key : config::limit_keys) {
    if (pick(0, 1)) limits.*key.field = int64_t{pick(0, 9)} << pick(0, key.is_size ? 56 : 20);
  }
  if (pick(0, 1)) limits.max_time = random_duration();
  return limits;
}

/// It may preempt any of the `earlier` classes, so there is no circle.
template <class Classes>
ServiceClass random_service(const Classes& earlier) {
  ServiceClass service{pick(-9, 9), random_limits(), random_limits()};
  for (const auto& entry : earlier) {
    if (pick(0, 1)) service.preempts.push_back(entry.first);
  }
  service.on_preempt = one_of(std::array{OnPreempt::requeue, OnPreempt::cancel});
  if (pick(0, 1)) service.grace = random_duration() * pick(0, 1);
  return service;
}

void add_random_policy(ClusterConfig& config) {
  config.scheduling = {static_cast<Backfill>(pick(0, 3)), static_cast<uint32_t>(pick(1, 1000)),
                       static_cast<Packing>(pick(0, 1))};
  config.priority = {pick(0, 9), random_duration(), pick(0, 9), random_duration()};
  std::string parent;
  for (const std::string name : {"*", "a.b", "o\"neil \\", "é名"}) {
    if (pick(0, 1) == 0) continue;
    config.accounts[name] = {parent, 2, pick(0, 1) ? Words{} : Words{"x y"}, random_limits()};
    parent = config.accounts[name].users.empty() ? name : "";
    config.users[name] = {3, parent, random_limits()};
    config.qos.emplace(name, Qos{config.qos.empty(), {"x"}, random_service(config.qos)});
    config.licenses["cad@" + to_string(pick(0, 9))] = pick(0, 9);
    auto& reservation = config.reservations[name];
    reservation = {.start = noon + random_duration(), .users = {"x"}, .accounts = {name}};
    reservation.end = reservation.start + random_duration();
    reservation.all_nodes = pick(0, 1) == 0;
    if (!reservation.all_nodes) reservation.nodes = random_hosts("n");
  }
}

ClusterConfig random_cluster() {
  ClusterConfig config{.access = {{random_path()}}, .health = {1, random_duration()}};
  auto& timeouts = config.timeouts;
  each_field(timeouts, [](auto, Duration& value) { value = random_duration(); });
  timeouts.lost += timeouts.unresponsive += timeouts.heartbeat;
  each_field(config.hooks, [](auto, std::string& path) { path = pick(0, 1) ? random_path() : ""; });
  for (const std::string name : {"true", "a.b", "7"}) {
    if (pick(0, 1) == 0) continue;
    config.power[name] = {random_path(), random_path(), "", random_duration()};
    auto& group = config.nodes.emplace_back(NodeGroup{.names = random_hosts(name)});
    auto service = random_service(config.partitions);
    service.limits.max_time.reset();
    auto& partition = config.partitions[name];
    partition.is_default = config.partitions.size() == 1;
    if (pick(0, 1) == 0) continue;
    group = {group.names,
             pick(0, 9),
             int64_t{pick(9, 5000)} << pick(0, 30),
             pick(0, 2),
             pick(0, 9),
             pick(-2, 2),
             {"a=b"},
             {{name, random_path()}},
             name};
    partition = {false, random_hosts("n"), partition.is_default, random_duration(), service};
    config::GpuList gpus;
    for (int runs = pick(0, 3); runs > 0; --runs)
      gpus.add(one_of(Words{"", "a100", "7"}), pick(0, 2));
    if (gpus.count > 0) std::tie(group.gpus, group.gpu_types) = std::tie(gpus.count, gpus.types);
  }
  add_random_policy(config);
  return config;
}

BOOST_AUTO_TEST_SUITE(properties)

BOOST_AUTO_TEST_CASE(a_configuration_reads_back_from_its_text) {
  check_property([] {
    const auto config = random_cluster();
    RC_ASSERT(config::fault_in(config).value_or("") == "");
    const auto text = config::cluster_file_text(config);
    const auto read_back = config::read_cluster_file("c.toml", text);
    RC_ASSERT(to_json(read_back) == to_json(config));
    RC_ASSERT(hash_of(read_back) == hash_of(config));  // JSON leaves out the microseconds.
  });
}

BOOST_AUTO_TEST_CASE(a_damaged_cluster_file_is_read_or_refused_at_a_line_in_printable_words) {
  check_property(
      [](char byte) {
        auto text = config::cluster_file_text(random_cluster());
        text.replace(pick(0, static_cast<int>(text.size())), pick(0, 12), pick(0, 1), byte);
        const auto refusal = refusal_of([&] { config::read_cluster_file("c.toml", text); });
        RC_ASSERT(refusal.empty() || (refusal.starts_with("c.toml:") && refusal[7] != '0'));
        RC_ASSERT(refusal == printable(refusal));
      },
      1000);
}

BOOST_AUTO_TEST_CASE(an_array_holds_just_the_indices_written) {
  check_property([] {
    Words written;
    std::set<uint32_t> expected;
    for (int ranges = pick(1, 5); ranges > 0; --ranges) {
      const int first = pick(0, 30);
      const int last = first + pick(0, 12);
      const int step = pick(1, 4);
      written.push_back(to_string(first) + '-' + to_string(last) + ':' + to_string(step));
      for (int index = first; index <= last; index += step) expected.insert(index);
    }
    const auto array = config::parse_array(join(written, ","));
    RC_ASSERT(array.size() == expected.size());
    JobId id = 0;
    for (const auto index : expected) RC_ASSERT(array.index_of(0, ++id) == index);
    for (const auto& range : array.ranges) RC_ASSERT(expected.contains(range.last));
  });
}

BOOST_AUTO_TEST_CASE(a_compressed_host_list_expands_to_the_same_names) {
  check_property([] {
    Words names;
    for (int runs = pick(0, 5); runs > 0; --runs) {
      const auto stem = one_of(Words{"n", "n0", "", "r1n", "n99999999999"});
      for (int number = pick(7, 11); number < 12; number += pick(1, 2)) {
        names.push_back(stem + to_string(number));
      }
    }
    RC_ASSERT(config::expand_host_list(config::compress_host_list(names)) == names);
  });
}

BOOST_AUTO_TEST_CASE(a_layout_books_just_what_was_asked) {
  check_property([] {
    const int tasks = pick(1, 20);
    const int cpus = pick(1, 4);
    const int gpus = pick(0, 9);
    const int nodes = pick(0, tasks);
    const auto demand =
        sbatch("--mem-per-cpu=1 -n" + to_string(tasks) + " -c" + to_string(cpus) + " -G" +
               to_string(gpus) + (nodes > 0 ? " -N" + to_string(nodes) : ""))
            .spec.demand;
    int64_t pieces = 0;
    int64_t placed = 0;
    for (const auto& chunk : demand.chunks) {
      pieces += chunk.count;
      placed += chunk.count * chunk.tasks_each;
    }
    const auto total = config::total_of(demand);
    RC_ASSERT(placed == tasks);
    RC_ASSERT(nodes == 0 || pieces == nodes);
    RC_ASSERT(total.millicpus == tasks * cpus * millis_per_cpu);
    RC_ASSERT(total.memory_bytes == tasks * cpus * mib);
    RC_ASSERT(total.count_of(gpu) == gpus);
  });
}

BOOST_AUTO_TEST_CASE(any_directive_is_read_or_refused_at_its_line_in_printable_words) {
  check_property(
      [] {
        const auto line = random_directive();
        Words messages;
        const auto refusal = refusal_of([&] { messages = sbatch(line + " #").warnings; });
        if (!refusal.empty()) messages.push_back(refusal);
        for (const auto& message : messages) {
          RC_ASSERT(message.starts_with("job.sh:2: "));
          RC_ASSERT(message == printable(message));
        }
      },
      5000);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
