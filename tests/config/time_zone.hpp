#pragma once

#include <cstdlib>
#include <ctime>

namespace troupe::test {

/// One hour east of Greenwich, and two in summer.
struct InCentralEurope {
  InCentralEurope() { use_zone("CET-1CEST,M3.5.0,M10.5.0/3"); }
  ~InCentralEurope() { use_zone("UTC0"); }

  static void use_zone(const char* zone) {
    ::setenv("TZ", zone, 1);
    ::tzset();
  }
};

}  // namespace troupe::test
