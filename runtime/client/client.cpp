#include "runtime/client/client.hpp"

#include <thread>

#include "runtime/client/requests.hpp"

namespace troupe::client {
namespace {

using namespace std::chrono_literals;

constexpr Duration first_pause = 5ms;
constexpr Duration longest_pause = 250ms;
/// Being unavailable for less, as while an actor restarts, is not worth a word.
constexpr Duration brief_absence = 1s;

bool is_refusal(const api::Response& response, RefusalKind kind) {
  const auto* refusal = std::get_if<Refusal>(&response);
  return refusal != nullptr && refusal->kind == kind;
}

bool is_unavailable(const api::Response& response) {
  return is_refusal(response, RefusalKind::unavailable);
}

Duration time_asked_by(const api::Request& request) {
  if (const auto* await = std::get_if<api::AwaitStep>(&request)) return await->patience;
  const auto* await = std::get_if<api::AwaitJob>(&request);
  return await != nullptr ? await->patience : Duration::zero();
}

/// What to add to the error for a request whose fate is unknown.
std::string advice_after_silence(const api::Request& request) {
  if (const auto* submit = std::get_if<api::Submit>(&request)) {
    return "; the job may have been accepted, so to have it only once submit it again with --key " +
           submit->key;
  }
  return is_idempotent(request) ? "" : "; it may have been done, so look before you repeat it";
}

}  // namespace

Client::Client(Home home, Patience patience)
    : home_{std::move(home)}, patience_{std::move(patience)} {}

api::Response Client::respond_to(api::Request request) {
  auto* submit = std::get_if<api::Submit>(&request);
  if (submit != nullptr && submit->key.empty()) submit->key = random_key();
  auto response = keep_trying(request);
  auto* refusal = std::get_if<Refusal>(&response);
  if (refusal == nullptr) return response;
  // A daemon that passed the job on may have lost only the answer.
  if (submit != nullptr && is_unavailable(response)) {
    refusal->message += advice_after_silence(request);
  }
  throw Refused{*refusal};
}

api::Response Client::keep_trying(const api::Request& request) {
  const Deadline deadline{patience_.retries + time_asked_by(request)};
  std::optional<Deadline> brief;
  bool sent = false;
  for (unsigned tries = 0;; ++tries) {
    std::string outage;
    try {
      auto response = try_once(request);
      // A store that is away cannot tell what became of an earlier try.
      if ((sent || brief) && is_refusal(response, RefusalKind::storage)) {
        std::get<Refusal>(response).message += advice_after_silence(request);
      }
      if (!is_unavailable(response) || deadline.has_passed()) return response;
      if (!brief) brief.emplace(brief_absence);
      if (brief->has_passed()) {
        if (std::holds_alternative<api::ReadOutput>(request)) return response;
        announce_outage(std::get<Refusal>(response).message);
      }
    } catch (const NoDaemon& error) {
      if (!has_connected_ || (deadline.has_passed() && !sent)) throw;
      outage = error.what();
    } catch (const Unanswered& error) {
      sent = sent || error.sent;
      outage = error.what();
    }
    if (!outage.empty()) {
      connection_.reset();
      if (deadline.has_passed() || (sent && !is_idempotent(request))) {
        throw Unanswered{sent ? outage + advice_after_silence(request) : outage, sent};
      }
      announce_outage("lost touch with the daemon");
    }
    std::this_thread::sleep_for(backoff(first_pause, tries, longest_pause));
  }
}

void Client::announce_outage(const std::string& cause) {
  if (patience_.on_outage && !std::exchange(in_outage_, true)) patience_.on_outage(cause);
}

api::Response Client::try_once(const api::Request& request) {
  if (!connection_) connection_.emplace(home_);
  has_connected_ = true;
  if (std::holds_alternative<api::Submit>(request)) require_trusted(connection_->listener(), home_);
  auto response = connection_->exchange(request, patience_.answer + time_asked_by(request));
  if (!is_unavailable(response)) in_outage_ = false;
  return response;
}

void Client::fail_on_wrong_answer(std::string_view request) const {
  throw std::runtime_error{"the daemon in " + home_.path + " gave the wrong kind of answer to " +
                           std::string{request} + "; use the `troupe` that came with that daemon"};
}

}  // namespace troupe::client
