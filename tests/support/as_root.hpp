#pragma once

#include <unistd.h>

#include <boost/test/unit_test.hpp>

namespace troupe {

/// The precondition of a test that acts as another user.
inline boost::test_tools::assertion_result as_root(boost::unit_test::test_unit_id) {
  boost::test_tools::assertion_result result{::geteuid() == 0};
  result.message() << "it needs root";
  return result;
}

}  // namespace troupe
