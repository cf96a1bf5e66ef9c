#include "runtime/gateway/socket/turns.hpp"

#include <boost/test/unit_test.hpp>
#include <string>

namespace troupe::test {
namespace {

BOOST_AUTO_TEST_CASE(a_flood_from_one_user_takes_turns_with_the_others) {
  Turns turns{2};
  std::string begun;
  const auto request = [&](char user) {
    turns.await(user, [&begun, user] {
      begun += user;
      return true;
    });
  };
  for (const char user : std::string{"bbbbbbaca"}) request(user);
  BOOST_TEST(begun == "bb");
  for (int i = 0; i < 9; ++i) turns.end();
  BOOST_TEST(begun == "bbcababbb");
  for (const char user : std::string{"xyz"}) request(user);
  BOOST_TEST(begun == "bbcababbbxy");
}

BOOST_AUTO_TEST_CASE(those_that_have_given_up_pass_their_turn_on) {
  Turns turns{1};
  int asked = 0;
  for (int i = 0; i < 100'003; ++i) {
    turns.await(7, [&asked, i] {
      ++asked;
      return i == 0 || i > 100'000;
    });
  }
  BOOST_TEST(asked == 1);
  turns.end();
  BOOST_TEST(asked == 100'002);
  turns.end();
  BOOST_TEST(asked == 100'003);
}

}  // namespace
}  // namespace troupe::test
