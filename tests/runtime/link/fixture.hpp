#pragma once

#include <boost/test/unit_test.hpp>

#include "runtime/link/trust/authority.hpp"

namespace troupe::test {

using namespace std::chrono_literals;
using namespace link;

inline bool says(const std::optional<std::string>& text, std::string_view part) {
  BOOST_TEST_INFO("it says: " << text.value_or("nothing"));
  return text && text->find(part) != std::string::npos;
}

/// The message of what `action` throws.
template <class Action>
std::optional<std::string> complaint_of(Action action) {
  try {
    action();
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

struct Issuer {
  std::string token(const api::IssueToken& request = {}) const {
    return std::get<api::Token>(authority.issue_token(request, roster, now)).text;
  }

  Credentials enrolled(const std::string& node) {
    const auto applicant = Credentials::self_signed({.name = node});
    roster.set(node, roster.enrolled(node, applicant.certificate.key_fingerprint()));
    return {applicant.key, authority.certify(node, applicant.certificate, now, 3h)};
  }

  Instant now{std::chrono::days{20'000}};
  AuthoritySecrets secrets = AuthoritySecrets::generate(now);
  Authority authority{secrets};
  Roster roster;
};

}  // namespace troupe::test
