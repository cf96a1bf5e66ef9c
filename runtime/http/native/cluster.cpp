// The cluster as a whole, and tokens.

#include <algorithm>

#include "runtime/cli/views/effect.hpp"
#include "runtime/cli/views/token_view.hpp"
#include "runtime/cli/views/usage_view.hpp"
#include "runtime/http/native/operation.hpp"

namespace troupe::http {
namespace {

struct Vitality {
  std::string status = "ok";
  TROUPE_RECORD(Vitality, status)
};

struct ClusterView {
  std::string id;
  std::string version;
  bool is_controller = true;  ///< Of the daemon that answers, like `node`.
  std::optional<std::string> node;
  TROUPE_RECORD(ClusterView, id, version, is_controller, node)
};

struct IdentityView {
  std::string user;
  uint32_t uid = 0;
  bool is_admin = false;
  cli::BearerView token;
  TROUPE_RECORD(IdentityView, user, uid, is_admin, token)
};

struct UsageList {
  std::vector<cli::UsageEntry> usage;
  TROUPE_RECORD(UsageList, usage)
};

struct TokenList {
  std::vector<cli::BearerView> tokens;
  TROUPE_RECORD(TokenList, tokens)
};

Vitality check_health(Exchange& exchange, const Input&) {
  exchange.call(api::Ping{});
  return {};
}

ClusterView show_cluster(Exchange& exchange, const Input&) {
  const auto daemon = exchange.call(api::Ping{});
  return {daemon.cluster.id, daemon.version, daemon.is_controller, daemon.node};
}

IdentityView show_identity(Exchange& exchange, const Input&) {
  const auto& [bearer, is_admin] = exchange.identity();
  return {bearer.user.name, bearer.user.uid, is_admin, cli::bearer_view(bearer)};
}

UsageList show_usage(Exchange& exchange, const Input& input) {
  return {cli::usage_entries(exchange.call(api::ShowUsage{}).rows,
                             {input.text("user"), input.text("account")})};
}

api::EvaluationList list_evaluations(Exchange& exchange, const Input&) {
  return exchange.call(api::ListEvaluations{});
}

api::ExtensionReply call_extension(Exchange& exchange, const Input& input) {
  return exchange.call(
      api::CallExtension{input.capture("name"), input.text("node"), input.list("arguments")});
}

cli::NewBearerView create_token(Exchange& exchange, const Input& input) {
  if (input.text("user") == "") throw Failure{400, "user: name a user"};
  api::CreateBearer request{.label = input.text("label").value_or(""),
                            .user = input.text("user").value_or("")};
  request.lifetime = input.duration("lifetime").value_or(request.lifetime);
  const auto made = exchange.call(std::move(request));
  return {cli::bearer_view(made.bearer), made.token};
}

TokenList list_tokens(Exchange& exchange, const Input&) {
  const auto bearers = exchange.call(api::ListBearers{}).bearers;
  TokenList list{std::vector<cli::BearerView>(bearers.size())};
  std::ranges::transform(bearers, list.tokens.begin(), cli::bearer_view);
  return list;
}

cli::Effect revoke_token(Exchange& exchange, const Input& input) {
  const auto& id = input.capture("id");
  return {id, true, exchange.call(api::RevokeBearer{id}).note};
}

}  // namespace

Operations cluster_operations() {
  using enum Parameter::Takes;
  const Parameters usage{{"user", value, "only this user, in each of their accounts"},
                         {"account", value, "only this account, and all beneath it"}};
  const Parameters call{{"arguments", list, "for the extension"},
                        {"node", value, "the one on this node; default: the controller's"}};
  const Parameters token{{"user", value, "for administrators: whose it is to be"},
                         {"lifetime", value, "default 30d"},
                         {"label", value, "what it is for"}};
  return {
      answering({.id = "check_health",
                 .method = "GET",
                 .path = "/health",
                 .summary = "Tell whether this daemon answers",
                 .needs_token = false},
                check_health),
      answering({"show_cluster", "GET", "/cluster", "Name the cluster and daemon"}, show_cluster),
      answering({"show_identity", "GET", "/identity", "Say whose token this is"}, show_identity),
      answering({"show_usage", "GET", "/usage", "Show who has used how much", usage}, show_usage),
      answering({"list_evaluations", "GET", "/evaluations", "List the scheduler's latest passes"},
                list_evaluations),
      answering({"call_extension", "POST", "/extensions/{name}", "Call an extension", {}, call},
                call_extension),
      answering({"create_token", "POST", "/tokens", "Make a token", {}, token}, create_token),
      answering({"list_tokens", "GET", "/tokens", "List the tokens that are valid"}, list_tokens),
      answering({"revoke_token", "DELETE", "/tokens/{id}", "End a token"}, revoke_token),
  };
}

}  // namespace troupe::http
