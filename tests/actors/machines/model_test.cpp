// Holds the scheduler against the textbook form of each backfill policy, on one pool of CPUs.

#include <algorithm>

#include "books.hpp"
#include "tests/support/property.hpp"

namespace troupe::test::model {

constexpr int pool = 8;

struct ModelJob {
  int submitted = 0;
  int width = 0;
  int limit = 0;
  int runs_for = 0;
  int priority = 0;
  std::optional<int> started;

  bool is_running(int now) const { return started && *started + runs_for > now; }
};

/// CPUs free in each second from now on, if all jobs run to their limits.
struct Profile {
  std::vector<int> free = std::vector<int>(2000, pool);

  bool fits(const ModelJob& job, int from) const {
    return *std::min_element(free.begin() + from, free.begin() + from + job.limit) >= job.width;
  }
  void take(int width, int from, int until) {
    for (int second = from; second < until; ++second) free[second] -= width;
  }
};

void schedule(std::vector<ModelJob>& jobs, int now, Backfill mode, int reservations) {
  Profile profile;
  std::vector<ModelJob*> waiting;
  for (auto& job : jobs) {
    if (job.is_running(now)) profile.take(job.width, 0, *job.started + job.limit - now);
    if (!job.started && job.submitted <= now) waiting.push_back(&job);
  }
  std::ranges::stable_sort(waiting, std::greater{}, &ModelJob::priority);
  for (auto next = waiting.begin(); next != waiting.end(); ++next) {
    auto& job = **next;
    int from = 0;
    while (!profile.fits(job, from)) ++from;
    if (from > 0 && mode == Backfill::none) return;
    if (from > 0 && reservations == 0) continue;
    profile.take(job.width, from, from + job.limit);
    if (from == 0) {
      job.started = now;
    } else if (--reservations == 0 && mode == Backfill::shortest) {
      std::ranges::stable_sort(next + 1, waiting.end(), {}, &ModelJob::limit);
    }
  }
}

BOOST_AUTO_TEST_CASE(each_job_starts_when_a_sequential_model_starts_it) {
  check_property([] {
    const auto between = [](int least, int most) {
      return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
    };
    const auto mode = *rc::gen::element(Backfill::none, Backfill::easy, Backfill::shortest);
    const int reservations = between(1, 3);
    std::vector<ModelJob> jobs(between(1, 25));
    int submitted = 0;
    for (auto& job : jobs) {
      job = {submitted += between(0, 3), between(1, pool), between(1, 20)};
      job.runs_for = between(1, job.limit);
      job.priority = between(0, 5) / 4;
    }

    Books books;
    books.add_node("a", true, pool);
    books.set([&](ClusterConfig& config) {
      config.scheduling = {mode, static_cast<uint32_t>(reservations)};
    });
    for (int now = 0; !std::ranges::all_of(jobs, [](auto& job) { return job.started.has_value(); });
         ++now, books.now += 1s) {
      for (JobId id = 1; const auto& job : jobs) {
        if (job.started && *job.started + job.runs_for == now) books.end(id);
        if (job.submitted == now) {
          books.submit(
              {.demand = cpus(job.width), .limit = job.limit * 1s, .priority = job.priority});
        }
        ++id;
      }
      schedule(jobs, now, mode, reservations);
      Books::Ids expected;
      for (size_t i = 0; i < jobs.size(); ++i) {
        if (jobs[i].started == now) expected.push_back(i + 1);
      }
      RC_ASSERT(books.start() == expected);
    }
  });
}

BOOST_AUTO_TEST_CASE(on_many_nodes_no_job_starts_after_the_time_reserved_for_it) {
  check_property([] {
    const auto between = [](int least, int most) {
      return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
    };
    Books books;
    books.add_node("b");
    books.add_node("c");
    std::multimap<Instant, JobId> ends;
    std::map<JobId, Instant> promised;
    for (int left = between(1, 25); left > 0 || books.snapshot()->queue.size() > 0;
         books.now += 1s) {
      for (auto [end, last] = ends.equal_range(books.now); end != last; ++end)
        books.end(end->second);
      if (left-- > 0) {
        auto demand = cpus(between(1, 4), between(1, 3));
        demand.arrangement = *rc::gen::element(Arrangement::free, Arrangement::scatter);
        demand.exclusive = between(0, 5) == 0;
        books.submit({demand, between(1, 12) * 1s});
      }
      for (const auto id : books.start()) {
        const auto limit = *books.standings[id].holding->time_limit / 1s;
        ends.emplace(books.now + between(1, static_cast<int>(limit)) * 1s, id);
        if (promised.contains(id)) RC_ASSERT(books.now <= promised.at(id));
      }
      for (const auto& reserved : books.plan.reservations)
        promised.emplace(reserved.job, *reserved.at);
    }
  });
}

}  // namespace troupe::test::model
