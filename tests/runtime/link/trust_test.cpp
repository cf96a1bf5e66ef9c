#include <filesystem>

#include "fixture.hpp"
#include "runtime/link/trust/crypto.hpp"
#include "runtime/link/trust/identity.hpp"
#include "runtime/link/trust/token.hpp"
#include "tests/support/property.hpp"
#include "tests/support/scratch.hpp"

namespace troupe::test {
namespace {

BOOST_FIXTURE_TEST_SUITE(tokens, Issuer)

BOOST_AUTO_TEST_CASE(one_serves_many_nodes_and_outlasts_a_restart) {
  const auto text = token();
  BOOST_TEST(text.find_first_of(" \n") == std::string::npos);
  BOOST_TEST((authority_pinned_by(text) == authority.certificate().fingerprint()));
  const Authority restarted{secrets};
  for (const auto* node : {"a", "b"}) {
    BOOST_TEST(!restarted.objection_to_token(text, node, roster, now));
  }
  BOOST_TEST(says(Issuer{}.authority.objection_to_token(text, "a", roster, now), "not of this"));
}

BOOST_AUTO_TEST_CASE(no_character_can_be_changed_added_or_dropped) {
  const auto text = token({{"n1", "n2"}});
  const auto is_refused = [&](const std::string& forged) {
    return authority.objection_to_token(forged, "n1", roster, now).has_value();
  };
  BOOST_REQUIRE(!is_refused(text));
  for (size_t at = 0; at < text.size(); ++at) {
    bool all_refused = is_refused(std::string{text}.erase(at, 1)) &&
                       is_refused(std::string{text}.insert(at + 1, "0"));
    for (char other = ' '; other <= '~'; ++other) {
      if (other != text[at]) all_refused &= is_refused(std::string{text}.replace(at, 1, 1, other));
    }
    BOOST_TEST(all_refused, "at " << at);
  }
}

BOOST_AUTO_TEST_CASE(no_text_passes_for_one) {
  const auto start = token().substr(0, token_prefix.size() + 65);
  check_property([&](const std::string& middle, const std::string& seal) {
    RC_ASSERT(!unsealed_token(middle, secrets.token_secret));
    RC_ASSERT(!unsealed_token(start + "1:0:" + middle + ':' + seal, secrets.token_secret));
  });
}

BOOST_AUTO_TEST_CASE(it_expires) {
  const auto text = token({.lifetime = 1h});
  BOOST_TEST(!authority.objection_to_token(text, "a", roster, now + 59min));
  BOOST_TEST(says(authority.objection_to_token(text, "a", roster, now + 1h), "expired at"));
}

BOOST_AUTO_TEST_CASE(it_can_be_limited_to_names) {
  const std::vector<std::string> names{"n10", "n9", "n09", "any", "n9"};
  const auto text = token({names});
  for (const auto& node : names) BOOST_TEST(!authority.objection_to_token(text, node, roster, now));
  BOOST_TEST(says(authority.objection_to_token(text, "n1", roster, now), "only for"));
  BOOST_TEST(says(authority.objection_to_token(token({{"any"}}), "n1", roster, now), "only for"));
  BOOST_TEST(says(authority.objection_to_token(token(), "a/b", roster, now), "not a name"));
}

BOOST_AUTO_TEST_CASE(a_bad_request_is_refused) {
  api::IssueToken crowded;
  for (int i = 0; i < 2000; ++i) crowded.names.push_back(random_hex(16) + 'x');
  for (const auto& request : {crowded, api::IssueToken{{"a b"}}, api::IssueToken{.lifetime = 0s},
                              api::IssueToken{.lifetime = Duration::max()}}) {
    BOOST_TEST(std::holds_alternative<Refusal>(authority.issue_token(request, roster, now)));
  }
}

BOOST_AUTO_TEST_CASE(only_a_later_one_undoes_a_revocation) {
  const auto earlier = token();
  enrolled("a");
  roster.set("a", roster.revoked());
  BOOST_TEST(says(authority.objection_to_token(earlier, "a", roster, now), "revoked after"));
  BOOST_TEST(!authority.objection_to_token(earlier, "b", roster, now));
  BOOST_TEST(!authority.objection_to_token(token(), "a", roster, now));
  enrolled("a");
  BOOST_TEST(says(authority.objection_to_token(earlier, "a", roster, now), "revoked after"));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(certificates, Issuer)

BOOST_AUTO_TEST_CASE(one_is_good_for_its_name_until_it_expires) {
  const std::string name(253, 'n');
  const auto shown = Certificate::from_pem(enrolled(name).certificate.pem());
  BOOST_TEST((shown.name() == name && shown.renewal_at() == now + 1h));
  BOOST_TEST(!authority.objection_to_certificate(shown, name, roster, now + 179min));
  BOOST_TEST(says(authority.objection_to_certificate(shown, name, roster, now + 3h), "expired"));
  BOOST_TEST(says(authority.objection_to_certificate(shown, "b", roster, now), "not 'b'"));
}

BOOST_AUTO_TEST_CASE(a_clock_that_is_behind_does_no_harm) {
  const auto shown = enrolled("a").certificate;
  BOOST_TEST(!authority.objection_to_certificate(shown, "a", roster, now - 1000h));
  const auto from_the_future = authority.controller_credentials(now + 800'000h).certificate;
  BOOST_TEST(from_the_future.is_issued_by(authority.certificate(), Role::controller));
}

BOOST_AUTO_TEST_CASE(a_renewed_one_needs_no_new_record) {
  const auto renewed = authority.certify("a", enrolled("a").certificate, now + 2h, 3h);
  BOOST_TEST(!authority.objection_to_certificate(renewed, "a", roster, now + 4h));
}

BOOST_AUTO_TEST_CASE(enrolment_supersedes_and_revocation_ends_them) {
  const auto first = enrolled("a").certificate;
  const auto second = enrolled("a").certificate;
  BOOST_TEST(says(authority.objection_to_certificate(first, "a", roster, now), "since enrolled"));
  BOOST_TEST(!authority.objection_to_certificate(second, "a", roster, now));
  BOOST_TEST(says(authority.objection_to_certificate(second, "a", {}, now), "no record"));
  roster.set("a", roster.revoked());
  BOOST_TEST(says(authority.objection_to_certificate(second, "a", roster, now), "revoked"));
}

BOOST_AUTO_TEST_CASE(only_the_authority_can_issue_and_roles_do_not_mix) {
  const auto node = enrolled("a");
  const auto foreign = Issuer{}.authority.certify("a", node.certificate, now, 1h);
  const auto by_a_node = node.issue({"a", Role::node, now, 1h}, node.certificate);
  for (const auto& shown :
       {foreign, by_a_node, authority.controller_credentials(now).certificate}) {
    BOOST_TEST(says(authority.objection_to_certificate(shown, "a", roster, now), "this cluster"));
  }
  BOOST_TEST(!node.certificate.is_issued_by(authority.certificate(), Role::controller));
}

BOOST_AUTO_TEST_CASE(damaged_secrets_are_refused) {
  auto mixed = secrets;
  mixed.key = Key::generate().pem();
  BOOST_CHECK_THROW(Authority{mixed}, CryptoError);
  BOOST_CHECK_THROW(Authority{AuthoritySecrets{}}, CryptoError);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(files, Issuer)

BOOST_AUTO_TEST_CASE(an_identity_is_kept_privately) {
  const Scratch scratch;
  const auto path = scratch / "identity";
  BOOST_TEST(!load_identity(path));
  const Identity saved{"c1", "pin", enrolled("a")};
  save_identity(path, saved);
  BOOST_TEST(static_cast<unsigned>(std::filesystem::status(path).permissions()) == 0600U);
  const auto loaded = load_identity(path).value_or(Identity{"", "", enrolled("b")});
  BOOST_TEST((loaded.cluster == "c1" && loaded.authority == "pin"));
  BOOST_TEST(saved.credentials.certificate.is_for(loaded.credentials.key));

  scratch.write("identity", scratch.read("identity").substr(0, 300));
  BOOST_TEST(says(complaint_of([&] { load_identity(path); }), path.string() + " is damaged"));
}

BOOST_AUTO_TEST_CASE(a_token_file_may_have_blanks_and_is_never_quoted) {
  const Scratch scratch;
  const auto text = token();
  BOOST_TEST(read_token_file(scratch.write("t", ' ' + text + "\r\n")).token == text);
  for (const auto& content : {std::string{}, text.substr(1)}) {
    const auto complaint = complaint_of([&] { read_token_file(scratch.write("t", content)); });
    BOOST_TEST(says(complaint, "holds no token"));
    BOOST_TEST(!says(complaint, text.substr(text.size() - 8)));
  }
  BOOST_TEST(says(complaint_of([&] { read_token_file(scratch / "none"); }), "cannot open"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
