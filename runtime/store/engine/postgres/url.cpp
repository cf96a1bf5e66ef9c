#include "runtime/store/engine/postgres/url.hpp"

#include "protocol/records/text.hpp"
#include "runtime/store/engine/postgres/libpq.hpp"
#include "runtime/store/engine/storage.hpp"

namespace troupe::postgres {
namespace {

[[noreturn]] void refuse_url() {
  throw StoreError{
      "the store's URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE?KEY=VALUE "
      "with libpq's keys; in a password, write @ as %40, / as %2F, % as %25 and & as %26"};
}

}  // namespace

Url::Url(std::string text) : text_{std::move(text)} {
  if (!text_.starts_with("postgresql://") && !text_.starts_with("postgres://")) refuse_url();
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options{
      libpq().conninfoParse(text_.c_str(), nullptr), libpq().conninfoFree};
  if (!options) refuse_url();
  std::map<std::string, std::string> parts;
  for (const auto* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) parts[option->keyword] = option->val;
  }
  const auto &user = parts["user"], &port = parts["port"];
  const auto place = parts["host"] + (port.empty() ? "" : ':' + port) + '/' + parts["dbname"];
  // A password with a bare @ or / spills into these, which messages show.
  if (place.find('@') != std::string::npos ||
      port.find_first_not_of("0123456789,") != std::string::npos) {
    refuse_url();
  }
  name_ = printable("postgresql://" + (user.empty() ? "" : user + '@') + place);
}

}  // namespace troupe::postgres
