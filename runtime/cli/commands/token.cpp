// Tokens for the HTTP API.

#include <algorithm>

#include "config/values.hpp"
#include "runtime/cli/acting.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/grammar.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/table.hpp"
#include "runtime/cli/views/token_view.hpp"

namespace troupe::cli {

int commands::token_create(const Invocation& call) {
  std::optional<std::string> user;
  std::optional<std::string> lifetime;
  std::optional<std::string> label;
  bool json = false;
  Grammar{call}
      .option("-u,--user", "NAME", user, "For administrators: whose it is to be")
      .option("--lifetime", "DURATION", lifetime, "Default: 30d")
      .option("--label", "TEXT", label, "What it is for")
      .json(json)
      .note("It is shown only this once. Whoever has it can do all that its user can.")
      .parse();
  if (user && user->empty()) throw UsageError{"--user: name a user"};
  api::CreateBearer request{.label = label.value_or(""), .user = user.value_or("")};
  try {
    if (lifetime) request.lifetime = config::parse_duration(*lifetime);
  } catch (const config::InputError& error) {
    throw UsageError{std::string{"--lifetime: "} + error.what()};
  }
  const auto made = client::Client{}.call(std::move(request));
  json ? print_json(NewBearerView{bearer_view(made.bearer), made.token}) : print(made.token + '\n');
  return 0;
}

int commands::token_list(const Invocation& call) {
  bool json = false;
  Grammar{call}.json(json).note("An administrator sees everybody's.").parse();

  const auto bearers = client::Client{}.call(api::ListBearers{}).bearers;
  std::vector<BearerView> views(bearers.size());
  std::ranges::transform(bearers, views.begin(), bearer_view);
  Table table{{"ID", "USER", "CREATED", "EXPIRES", "LABEL"}};
  for (const auto& view : views) {
    table.add(
        {view.id, view.user, local_text(view.created_at), local_text(view.expires_at), view.label});
  }
  json ? print_json(views) : print(table.text());
  return 0;
}

int commands::token_revoke(const Invocation& call) {
  std::vector<std::string> ids;
  bool json = false;
  Grammar{call}.operands("ID", ids, "As `troupe token list` shows them").json(json).parse();
  Acting acting;
  for (const auto& id : ids) acting.on(id, api::RevokeBearer{id});
  return acting.conclude(json);
}

}  // namespace troupe::cli
