#include "runtime/http/server/conversation.hpp"

#include <strings.h>

#include <algorithm>

#include "config/diagnostic.hpp"
#include "runtime/http/server/routing.hpp"
#include "runtime/http/server/wire.hpp"

namespace troupe::http {
namespace {

/// How soon a request that lasts notices that its token is no good, or its client has left.
constexpr Duration review_interval = std::chrono::seconds{1};
constexpr size_t longest_token = 256;

std::string token_in(const Fields& headers) {
  constexpr std::string_view scheme = "Bearer ";
  if (const auto nomad = headers.find("x-nomad-token"); nomad != headers.end()) {
    return nomad->second;
  }
  const auto standard = headers.find("authorization");
  if (standard == headers.end()) return {};
  const auto& value = standard->second;
  if (::strncasecmp(value.c_str(), scheme.data(), scheme.size()) != 0) return {};
  return value.substr(std::min(value.size(), value.find_first_not_of(' ', scheme.size())));
}

bool is_host_character(unsigned char c) {
  return (c < 128 && std::isalnum(c) != 0) ||
         std::string_view{".-_:[]"}.find(c) != std::string::npos;
}

/// One request and its answer.
class Turn final : public Exchange {
 public:
  Turn(Venue& venue, Seats::Ticket seat, Stream& stream, Wire& wire)
      : venue_{venue}, seat_{seat}, stream_{stream}, wire_{wire} {}

  void take(bool lacks_tls) {
    try {
      wire_.read_head(request_);
      if (lacks_tls) throw Failure{400, "this port speaks TLS; use " + venue_.url};
      serve(route_for(service(), request_));
    } catch (const Gone&) {
      throw;
    } catch (const Failure& failure) {
      fail(failure);
    } catch (const config::InputError& error) {
      fail({400, error.what()});
    } catch (const std::exception& error) {
      venue_.setup.complain("cannot serve " + config::in_quotes(request_.target) + ": " +
                            error.what());
      fail({500, error.what()});
    }
  }

  const Request& request() const override { return request_; }
  const api::Identity& identity() const override { return identity_; }

  std::string origin() const override {
    const auto host = request_.headers.find("host");
    const bool is_usable = host != request_.headers.end() && !host->second.empty() &&
                           std::ranges::all_of(host->second, is_host_character);
    return is_usable ? venue_.url.substr(0, venue_.url.find("//") + 2) + host->second : venue_.url;
  }

  api::Response send(const User& user, api::Request request) override {
    // A change may take several requests, and is not broken off between them.
    const bool only_reads = request_.method == "GET" || request_.method == "HEAD";
    if (only_reads) review();
    auto response = ask_daemon(venue_.setup.serve, stream_, user, std::move(request));
    if (only_reads) review();
    return response;
  }

  void respond(Response response) override {
    progress_ = Progress::answered;
    wire_.respond(response);
  }

  void begin_stream(Response response) override {
    progress_ = Progress::streaming;
    if (!wire_.begin_stream(response)) throw Gone{};
  }

  void write(std::string_view bytes) override {
    review();
    wire_.write(bytes);
  }

  void pause(Duration length) override {
    for (auto left = length; left > Duration::zero(); left -= review_interval) {
      stream_.await(-1, Deadline{std::min(left, review_interval)});
      review();
    }
  }

 private:
  enum class Progress { unanswered, streaming, answered };

  const Service& service() const { return service_for(venue_.setup.services, request_.target); }

  void serve(const Route& route) {
    if (route.needs_token) {
      token_ = token_in(request_.headers);
      identity_ = authenticate();
      venue_.seats.begin_serving(seat_, identity_.bearer.user);
      request_.body = wire_.read_body([&](size_t bytes) { venue_.seats.hold_body(seat_, bytes); });
    }
    next_review_ = Deadline{review_interval};
    route.serve(*this);
    if (progress_ == Progress::streaming) wire_.end_stream();
    if (progress_ == Progress::unanswered) throw std::logic_error{"the route gave no answer"};
  }

  api::Identity authenticate() const {
    if (token_.empty() || token_.size() > longest_token) {
      throw Failure{
          401, "send a token as `Authorization: Bearer TOKEN`; `troupe token create` makes one"};
    }
    auto answer = ask_daemon(venue_.setup.serve, stream_, nobody(), api::Authenticate{token_});
    const auto* refusal = std::get_if<Refusal>(&answer);
    if (refusal == nullptr) return std::get<api::Identity>(std::move(answer));
    if (refusal->kind == RefusalKind::forbidden) throw Failure{401, refusal->message};
    throw Failure{*refusal};
  }

  static User nobody() { return {65534, 65534, "nobody"}; }

  void review() {
    if (!next_review_.has_passed()) return;
    if (stream_.has_hung_up()) throw Gone{};
    if (!token_.empty()) identity_.is_admin = authenticate().is_admin;
    next_review_ = Deadline{review_interval};
  }

  void fail(const Failure& failure) {
    if (progress_ != Progress::unanswered) throw Gone{};
    auto response = service().word_failure(failure);
    if (response.status == 401) response.headers["WWW-Authenticate"] = "Bearer";
    if (response.status == 405) response.headers["Allow"] = methods_for(service(), request_.target);
    if (response.status == 429 || response.status == 503) response.headers["Retry-After"] = "1";
    wire_.respond(response);
  }

  Venue& venue_;
  Seats::Ticket seat_;
  Stream& stream_;
  Wire& wire_;
  Request request_;
  std::string token_;
  api::Identity identity_{{.user = nobody()}};
  Deadline next_review_{review_interval};
  Progress progress_ = Progress::unanswered;
};

}  // namespace

void converse(Venue& venue, Seats::Ticket seat, SSL_CTX* tls) {
  const auto& limits = venue.setup.limits;
  try {
    Stream stream{seat->socket.get()};
    const bool lacks_tls = tls != nullptr && !stream.secure(*tls, Deadline{limits.head_patience});
    Wire wire{stream, limits};
    for (auto patience = limits.head_patience; wire.await_request(patience);) {
      Turn{venue, seat, stream, wire}.take(lacks_tls);
      venue.seats.end_serving(seat);
      if (!wire.stays_open()) return stream.finish(Deadline{limits.farewell});
      patience = limits.idle_patience;
    }
  } catch (const Gone&) {
    // That is how most connections end.
  } catch (const std::exception& error) {
    venue.setup.complain(std::string{"dropped a connection: "} + error.what());
  }
}

}  // namespace troupe::http
