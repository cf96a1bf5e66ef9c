// How many jobs a second the scheduler places on a saturated cluster. docs/performance.md has the
// method.

#include <sys/resource.h>

#include <array>
#include <cstdio>
#include <random>
#include <span>
#include <utility>

#include "protocol/records/text.hpp"
#include "runtime/replay/driver/driver.hpp"

namespace troupe::bench {
namespace {

using namespace std::literals;
using replay::Request;
using Requests = std::vector<std::shared_ptr<const Request>>;

constexpr int64_t gibibyte = int64_t{1} << 30;
constexpr uint32_t users = 20;
constexpr uint32_t accounts = 4;

struct Sizes {
  uint64_t nodes = 10'000;
  uint64_t long_queue = 1'000'000;
  uint64_t short_queue = 10'000;
  uint64_t placements = 200'000;  ///< To warm up with, and then as many to measure.
  uint64_t tick_ms = 1000;        ///< Run times are multiples of it.
  bool refills_alike = false;     ///< A job that starts is replaced by one like it.
};

std::string account_name(uint32_t number) { return "account" + std::to_string(number); }

ClusterConfig site_policy() {
  ClusterConfig config;
  config.scheduling.backfill = Backfill::shortest;
  config.priority = {.age = 1000, .fair_share = 10'000};
  for (uint32_t i = 0; i < accounts; ++i) config.accounts[account_name(i)].shares = i + 1;
  return config;
}

std::vector<NodeRecord> make_nodes(uint64_t count) {
  std::vector<NodeRecord> nodes;
  nodes.reserve(count);
  for (uint64_t i = 0; i < count; ++i) {
    nodes.push_back({.facts{"node" + std::to_string(i), {32 * millis_per_cpu, 128 * gibibyte}},
                     .has_joined = true});
  }
  return nodes;
}

/// Ten layouts, two amounts of memory and five time limits.
std::vector<JobSpec> make_shapes() {
  constexpr std::array<std::pair<uint32_t, int64_t>, 10> nodes_and_cpus{
      {{1, 1}, {1, 2}, {1, 3}, {1, 4}, {1, 6}, {1, 8}, {1, 16}, {1, 32}, {2, 16}, {8, 8}}};
  std::vector<JobSpec> shapes;
  for (const auto& [nodes, cpus] : nodes_and_cpus) {
    for (const int64_t memory_per_cpu : {2 * gibibyte, 4 * gibibyte}) {
      for (const auto limit : {10min, 30min, 60min, 120min, 240min}) {
        auto& shape = shapes.emplace_back();
        shape.demand.chunks = {
            {.count = nodes, .each{cpus * millis_per_cpu, cpus * memory_per_cpu}}};
        if (nodes > 1) shape.demand.arrangement = Arrangement::scatter;
        shape.policies.time_limit = limit;
      }
    }
  }
  return shapes;
}

/// Every user asks for every shape.
Requests make_requests() {
  Requests requests;
  for (auto shape : make_shapes()) {
    for (uint32_t user = 0; user < users; ++user) {
      shape.policies.account = account_name(user % accounts);
      const User owner{1000 + user, 1000, "user" + std::to_string(user)};
      requests.push_back(std::make_shared<const Request>(Request{owner, shape}));
    }
  }
  return requests;
}

/// A cluster whose queue is kept at one length.
class BusyCluster {
 public:
  BusyCluster(const Sizes& sizes, uint64_t queue_length)
      : tick_{std::chrono::milliseconds{sizes.tick_ms}},
        refills_alike_{sizes.refills_alike},
        driver_{site_policy(),
                make_nodes(sizes.nodes),
                Instant{std::chrono::days{20'000}},
                {[this](const replay::Submission& job) { on_start(job); },
                 [this](const replay::Run& run) { booked_millicpus_ -= run.booked_millicpus; }}} {
    constexpr uint64_t most_at_once = 10'000;
    while (driver_.jobs().pending() < queue_length) {
      Requests batch(std::min(queue_length - driver_.jobs().pending(), most_at_once));
      for (auto& request : batch) request = draw_request();
      driver_.advance(driver_.now(), submissions_of(batch));
    }
    replacements_.clear();
  }

  uint64_t place_at_least(uint64_t count) {
    const auto before = placed_;
    while (placed_ - before < count) {
      if (driver_.jobs().running() == 0) throw std::runtime_error{"the scheduler starts no job"};
      const auto end = driver_.jobs().next_end();
      const auto at = driver_.next_event().value_or(driver_.now());
      driver_.advance(at,
                      submissions_of(at == end ? std::exchange(replacements_, {}) : Requests{}));
    }
    return placed_ - before;
  }

  const replay::Driver& driver() const { return driver_; }
  double utilisation() const {
    return static_cast<double>(booked_millicpus_) / static_cast<double>(driver_.millicpus());
  }

 private:
  void on_start(const replay::Submission& job) {
    ++placed_;
    booked_millicpus_ += replay::millicpus_of(job.request->spec.demand);
    replacements_.push_back(refills_alike_ ? job.request : draw_request());
  }

  Requests::value_type draw_request() { return requests_[random_() % requests_.size()]; }

  /// Each runs for between a tenth and all of its limit.
  std::vector<replay::Submission> submissions_of(const Requests& requests) {
    std::vector<replay::Submission> jobs;
    jobs.reserve(requests.size());
    for (const auto& request : requests) {
      const auto most = request->spec.policies.time_limit.value_or(tick_) / tick_;
      const auto ticks = most - static_cast<int64_t>(random_() % (most - most / 10));
      ++last_id_;
      jobs.push_back({last_id_, {last_id_}, request, ticks * tick_});
    }
    return jobs;
  }

  Duration tick_;
  bool refills_alike_;
  Requests requests_ = make_requests();
  std::mt19937_64 random_{1};
  JobId last_id_ = 0;
  uint64_t placed_ = 0;
  int64_t booked_millicpus_ = 0;
  Requests replacements_;  ///< For the jobs that have started, to be submitted.
  replay::Driver driver_;
};

/// Prints a row, and gives the jobs placed per second.
double measure(const Sizes& sizes, uint64_t queue_length) {
  BusyCluster cluster{sizes, queue_length};
  cluster.place_at_least(sizes.placements);

  const auto passes_before = cluster.driver().passes();
  const auto start = std::chrono::steady_clock::now();
  const auto placed = static_cast<double>(cluster.place_at_least(sizes.placements));
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  const auto passes = static_cast<double>(cluster.driver().passes() - passes_before);

  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  std::printf("%9zu %9zu %10.1f%% %12.0f %13.1f %12s\n", queue_length,
              cluster.driver().jobs().running(), cluster.utilisation() * 100,
              placed / elapsed.count(), placed / passes, size_text(usage.ru_maxrss << 10).c_str());
  std::fflush(stdout);
  return placed / elapsed.count();
}

std::optional<Sizes> sizes_in(std::span<char*> words) {
  Sizes sizes;
  sizes.refills_alike = !words.empty() && words.front() == "--alike"sv;
  if (sizes.refills_alike) words = words.subspan(1);
  const std::array fields{&sizes.nodes, &sizes.long_queue, &sizes.short_queue, &sizes.placements,
                          &sizes.tick_ms};
  if (words.size() > fields.size()) return std::nullopt;
  for (size_t i = 0; i < words.size(); ++i) {
    *fields[i] = parse_number<uint32_t>(words[i]).value_or(0);
    if (*fields[i] == 0) return std::nullopt;
  }
  const bool every_shape_fits = sizes.nodes >= 8 && sizes.tick_ms <= 600'000;
  return every_shape_fits ? std::optional{sizes} : std::nullopt;
}

}  // namespace
}  // namespace troupe::bench

int main(int argc, char** argv) try {
  using namespace troupe::bench;
  const auto sizes = sizes_in({argv + 1, argv + argc});
  if (!sizes) {
    std::fputs(
        "usage: bench_placement [--alike] [NODES [LONG_QUEUE [SHORT_QUEUE [PLACEMENTS "
        "[TICK_MS]]]]]\n"
        "Each is a whole number above 0; NODES is at least 8, and TICK_MS at most 600000.\n",
        stderr);
    return 2;
  }
  std::printf("%zu nodes, %zu shapes, %u users; run times in steps of %zu ms\n", sizes->nodes,
              make_shapes().size(), users, sizes->tick_ms);
  std::puts("  PENDING   RUNNING CPUS BOOKED PLACED A SEC PLACED A PASS  PEAK MEMORY");
  // The short queue goes first, as the peak is the whole process's.
  const auto short_rate = measure(*sizes, sizes->short_queue);
  const auto long_rate = measure(*sizes, sizes->long_queue);
  std::printf("The long queue's rate is %.2f of the short one's.\n", long_rate / short_rate);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_placement: %s\n", error.what());
  return 1;
}
