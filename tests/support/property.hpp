#pragma once

#include <rapidcheck.h>

#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <sstream>

namespace troupe::test {

/// Checks a RapidCheck property from a fixed seed. Set RC_PARAMS to explore other seeds.
template <class Property>
void check_property(Property&& property, int cases = 200) {
  auto params = rc::detail::configuration().testParams;
  if (std::getenv("RC_PARAMS") == nullptr) {
    params.seed = 1;
    params.maxSuccess = cases;
  }
  const auto result = rc::detail::checkTestable(std::forward<Property>(property),
                                                rc::detail::TestMetadata{}, params);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  BOOST_TEST(result.template is<rc::detail::SuccessResult>(), report.str());
}

}  // namespace troupe::test
