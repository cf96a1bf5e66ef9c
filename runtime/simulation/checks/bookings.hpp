#pragma once

#include "runtime/simulation/world/world.hpp"

namespace troupe::simulation {

/// With each new attempt, the live ones together fit what the machines really have, and what the
/// site's policy allows. It shares no code with the scheduler.
class Bookings : public Observer {
 public:
  explicit Bookings(World& world) : world_{world} {}

  void on_write(const Job* before, const JobWrite& write) override;

 private:
  using Jobs = std::vector<const Job*>;

  void check_share(const Job& job, const Share& share, const Jobs& live);
  void check_access(const Job& job, const std::string& node);
  void check_policy(const Job& job, const Jobs& live);
  void object(const Job& job, const std::string& objection);

  World& world_;
};

}  // namespace troupe::simulation
