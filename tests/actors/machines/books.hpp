#pragma once

#include <boost/test/unit_test.hpp>
#include <utility>

#include "actors/scheduling/admission.hpp"
#include "actors/scheduling/bookkeeper.hpp"
#include "actors/scheduling/reasons.hpp"

BOOST_TEST_DONT_PRINT_LOG_VALUE(troupe::WaitReason)

namespace troupe::test {

using namespace std::chrono_literals;

inline Demand cpus(int64_t each, uint32_t count = 1) {
  return {{Chunk{count, 1, {each * millis_per_cpu}}}};
}

struct Ask {
  Demand demand = cpus(1);
  std::optional<Duration> limit;
  Association who{"ada"};
  int32_t priority = 0;
  std::string reservation;
};

/// The scheduler's plain code, with a node "a" of four CPUs and two GPUs.
struct Books : Bookkeeper {
  using Ids = std::vector<JobId>;

  Books() { add_node("a"); }

  void add_node(const std::string& name, bool schedulable = true, int64_t size = 4) {
    NodeFacts facts{name, {size * millis_per_cpu, 1 << 30, {{"gpu", 2}}}, {name + "-only"}};
    facts.gpu_types = {"old", "new"};
    update_node({.record{facts, true}, .schedulable = schedulable, .detail = "asleep"});
  }

  void set(const std::function<void(ClusterConfig&)>& change) {
    const auto config = std::make_shared<ClusterConfig>(*snapshot()->config);
    change(*config);
    configure(config);
  }

  void queue(JobId id, const Ask& ask, uint64_t ticket) {
    auto& standing = standings[id] = {id, {id}, ticket, ticket};
    standing.claim = Claim{ask.demand, ask.priority, ask.limit, RangeSet::of(id)};
    standing.claim->submitted_at = now;
    standing.claim->reservation = ask.reservation;
    standing.association = ask.who;
    standing.units = 1;
    update(standing);
  }
  void queue(JobId id, const Demand& demand, int32_t priority = 0, uint64_t ticket = 1) {
    queue(id, Ask{.demand = demand, .priority = priority}, ticket);
  }
  JobId submit(const Ask& ask) { return queue(++last_id, ask, 1), last_id; }

  std::map<JobId, Offer> pass() {
    prepare(now);
    plan = evaluate(*snapshot(), now);
    return book(plan.proposals, now);
  }

  /// Makes a pass, and has the jobs accept their offers.
  Ids start() {
    Ids started;
    for (const auto& [id, offer] : pass()) {
      auto& standing = standings.at(started.emplace_back(id));
      const auto claim = *std::exchange(standing.claim, std::nullopt);
      standing.holding = {offer.placements.at(0).shares, now, claim.time_limit,
                          claim.demand.licenses, 1};
      standing.ticket = ++standing.version;
      update(standing);
    }
    return started;
  }

  void end(JobId id) { update({.job = id, .version = 99, .ticket = 99, .ended = true}); }
  const Share& share_of(JobId id) const { return standings.at(id).holding->shares.at(0); }
  Wait why(JobId id) const { return Reasons{*snapshot(), plan, now}.of(id).value(); }
  std::string refusal(const Demand& demand) const {
    return refuse_the_impossible(demand, *snapshot()).value_or(Refusal{}).message;
  }

  Instant now{24h};
  Plan plan;
  std::map<JobId, Standing> standings;
  JobId last_id = 0;
};

}  // namespace troupe::test
