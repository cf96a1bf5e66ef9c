#include "runtime/gateway/socket/turns.hpp"

#include <boost/test/unit_test.hpp>
#include <string>

namespace troupe::test {
namespace {

BOOST_AUTO_TEST_CASE(a_flood_from_one_user_takes_turns_with_the_others) {
  Turns turns{2};
  std::string begun;
  const auto request = [&](char user) { turns.await(user, [&begun, user] { begun += user; }); };
  for (const char user : std::string{"bbbbbbaca"}) request(user);
  BOOST_TEST(begun == "bb");
  for (int i = 0; i < 9; ++i) turns.end();
  BOOST_TEST(begun == "bbcababbb");
  for (const char user : std::string{"xyz"}) request(user);
  BOOST_TEST(begun == "bbcababbbxy");
}

}  // namespace
}  // namespace troupe::test
