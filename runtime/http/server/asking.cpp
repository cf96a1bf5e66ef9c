#include "runtime/http/server/asking.hpp"

#include <future>

#include "runtime/client/requests.hpp"
#include "runtime/http/exchange/exchange.hpp"
#include "runtime/link/transport/sockets.hpp"

namespace troupe::http {
namespace {

using namespace std::chrono_literals;

constexpr Duration answer_patience = 60s;

Duration time_for_retries(const api::Request& request) {
  // The node that has the output may never return.
  const bool reads_node = std::holds_alternative<api::ReadOutput>(request) ||
                          std::holds_alternative<api::ReadFolder>(request);
  if (reads_node || std::holds_alternative<api::Ping>(request)) return 1s;
  return api::is_idempotent(request) ? 10s : 0s;
}

api::Response ask_once(const Serve& serve, const Stream& client, const User& user,
                       const api::Request& request) {
  struct Awaited {
    std::promise<api::Response> response;
    link::Alarm given;
  };
  const auto awaited = std::make_shared<Awaited>();
  auto response = awaited->response.get_future();
  serve({user, request, Reply{[awaited](const api::Response& given) {
           awaited->response.set_value(given);
           awaited->given.raise();
         }}});
  if (client.await(awaited->given.fd(), Deadline{answer_patience})) return response.get();
  throw Failure{504, "the daemon did not answer within " + to_text(answer_patience) +
                         "; it may have carried the request out"};
}

}  // namespace

api::Response ask_daemon(const Serve& serve, const Stream& client, const User& user,
                         api::Request request) {
  auto* submit = std::get_if<api::Submit>(&request);
  std::string advice;
  if (submit != nullptr && submit->key.empty()) {
    submit->key = client::random_key();
    advice =
        "; the job may have been accepted, so to have it only once send it again with the header "
        "Idempotency-Key: " +
        submit->key;
  }
  const Deadline deadline{time_for_retries(request)};
  for (unsigned tries = 0;; ++tries) {
    auto response = ask_once(serve, client, user, request);
    auto* refusal = std::get_if<Refusal>(&response);
    if (refusal == nullptr) return response;
    const bool is_unavailable = refusal->kind == RefusalKind::unavailable;
    if (!is_unavailable || deadline.has_passed()) {
      // A store that is away cannot tell what became of an earlier try.
      const bool follows_doubt = tries > 0 && refusal->kind == RefusalKind::storage;
      if (is_unavailable || follows_doubt) refusal->message += advice;
      return response;
    }
    client.await(-1, Deadline{backoff(5ms, tries, 250ms)});
  }
}

}  // namespace troupe::http
