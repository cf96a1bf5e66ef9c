#include "runtime/simulation/world/promise.hpp"

namespace troupe::simulation {

std::string verdict_text(const Violation& violation) {
  constexpr std::array titles{"Nothing acknowledged is lost", "No false success",  "No silent wait",
                              "No double run by accident",    "No double booking", "It heals"};
  return std::string{'"'} + titles.at(static_cast<size_t>(violation.promise)) + "\" is broken at " +
         moment_text(violation.at) + ": " + violation.facts;
}

std::string moment_text(Duration time) {
  constexpr int64_t million = 1'000'000;
  return std::to_string(time.count() / million) + '.' +
         std::to_string(million + time.count() % million).substr(1);
}

}  // namespace troupe::simulation
