#include "runtime/nomad/api/visit.hpp"

#include "config/nomad/attributes.hpp"
#include "config/values.hpp"
#include "protocol/records/attributes.hpp"
#include "protocol/records/text.hpp"

namespace troupe::nomad {
namespace {

using namespace std::chrono_literals;

constexpr size_t most_questions_remembered = 65'536;
constexpr Duration usual_wait = 5min;
constexpr Duration longest_wait = 10min;

Duration wait_in(const std::string& text) {
  try {
    const auto wait = text.empty() ? usual_wait : config::parse_duration(text);
    return wait == Duration::zero() ? usual_wait : std::min(wait, longest_wait);
  } catch (const config::InputError& error) {
    throw Failure{400, std::string{"wait: "} + error.what()};
  }
}

}  // namespace

uint64_t Shared::index_of(const std::string& question, const std::string& content) {
  const auto key = fingerprint(question);
  const auto digest = fingerprint(content);
  const std::scoped_lock lock{mutex_};
  if (seen_.size() == most_questions_remembered) seen_.clear();
  auto& seen = seen_[key];
  if (seen.index != 0 && seen.content == digest) return seen.index;
  // In the unit of the ModifyIndex of allocations and nodes, on which clients block too.
  last_index_ = std::max<uint64_t>(last_index_ + 1, wall_clock().time_since_epoch() / 1us);
  seen = {digest, last_index_};
  return last_index_;
}

std::mutex& Shared::lock_for(const std::string& job) {
  return job_locks_[fingerprint(job) % job_locks_.size()];
}

Visit::Visit(http::Exchange& exchange, Shared& shared)
    : exchange{exchange}, shared{shared}, gateway{gateway_as(exchange.identity().bearer.user)} {
  const auto region = parameter("region");
  if (region.empty() || region == config::nomad::region) return;
  throw Failure{400, "No path to region " + config::in_quotes(region) + "; the only one is global"};
}

Gateway Visit::gateway_as(const User& user) const {
  return {[this, user](api::Request request) { return exchange.send(user, std::move(request)); }};
}

const api::DaemonInfo& Visit::daemon() {
  if (!daemon_) daemon_ = gateway.call(api::Ping{});
  return *daemon_;
}

std::string Visit::parameter(std::string_view name) const {
  const auto& query = exchange.request().query;
  const auto found = query.find(name);
  return found == query.end() ? "" : found->second;
}

bool Visit::flag(std::string_view name) const {
  const auto value = parameter(name);
  if (value == "true" || value == "True" || value == "1") return true;
  if (value.empty() || value == "false" || value == "False" || value == "0") return false;
  throw Failure{400,
                std::string{name} + ": expected true or false, not " + config::in_quotes(value)};
}

uint64_t Visit::number(std::string_view name, uint64_t otherwise) const {
  const auto value = parameter(name);
  if (const auto number = value.empty() ? otherwise : parse_number<uint64_t>(value)) return *number;
  throw Failure{400, std::string{name} + ": expected a number, not " + config::in_quotes(value)};
}

std::string Visit::space() const {
  auto space = parameter("namespace");
  if (space.find('/') != std::string::npos) throw Failure{400, "a namespace has no slash"};
  if (space.empty()) space = "default";
  return space;
}

Registered Visit::job() const {
  auto job = job_if_any();
  if (!job) throw Failure{404, "job not found"};
  return std::move(*job);
}

std::optional<Registered> Visit::job_if_any() const {
  auto job = find_registered(gateway, space() + '/' + id());
  if (!job || job->is_purged()) return std::nullopt;
  add_jobs(gateway, {&*job, 1});
  return job;
}

void Visit::refuse_filter() const {
  if (!parameter("filter").empty()) throw Failure{400, "filter expressions are not supported here"};
}

void Visit::read(const std::function<Json()>& answer) {
  const auto& request = exchange.request();
  auto question = std::to_string(exchange.identity().bearer.user.uid) +
                  request.target.substr(0, request.target.find('?'));
  for (const auto& [name, value] : request.query) {
    if (name != "index" && name != "wait") question.append(1, '&').append(name).append(value);
  }
  const auto known = number("index");
  const auto until = std::chrono::steady_clock::now() + wait_in(parameter("wait"));
  // Before each answer is made, so that no change can slip between it and the wait.
  api::FollowEvents changes{.limit = 0};
  if (known != 0) changes.after = gateway.call(changes).read_to;
  while (true) {
    const auto began = std::chrono::steady_clock::now();
    auto body = text_of(answer());
    const auto index = shared.index_of(question, body);
    const auto ended = std::chrono::steady_clock::now();
    if (index > known || ended >= until) return respond(std::move(body), index);
    // On a busy cluster, looking again takes a small part of the time.
    const auto left = std::chrono::ceil<Duration>(until - ended);
    const auto rest = std::min(left, std::chrono::ceil<Duration>(20ms + 10 * (ended - began)));
    exchange.pause(rest);
    // A job that is registered, stopped or purged makes no event unless a Troupe job changes too.
    changes.patience = std::min<Duration>(left - rest, 50 * rest);
    changes.after = gateway.call(changes).read_to;
  }
}

void Visit::read_list(const std::function<Json()>& all) {
  refuse_filter();
  read([&] {
    auto list = all();
    const auto size = number("per_page");
    const auto first = parameter("next_token");
    headers.erase("X-Nomad-NextToken");
    if (size == 0 && first.empty()) return list;
    std::map<std::string, Json> by_id;
    for (auto& item : list) by_id.emplace(item["ID"].get<std::string>(), item);
    auto page = Json::array();
    auto next = by_id.lower_bound(first);
    for (; next != by_id.end() && (size == 0 || page.size() < size); ++next) {
      page.push_back(std::move(next->second));
    }
    if (next != by_id.end()) headers["X-Nomad-NextToken"] = next->first;
    return page;
  });
}

void Visit::answer(const Json& body) { respond(text_of(body), 1); }

void Visit::respond(std::string body, uint64_t index) {
  headers.insert({{"X-Nomad-Index", std::to_string(index)},
                  {"X-Nomad-KnownLeader", "true"},
                  {"X-Nomad-LastContact", "0"}});
  exchange.respond({.body = std::move(body), .headers = headers});
}

int64_t nanoseconds(Instant at) {
  constexpr int64_t most_microseconds = INT64_MAX / 1000;
  return std::clamp<int64_t>(at.time_since_epoch().count(), 0, most_microseconds) * 1000;
}

Json time_or_null(std::optional<Instant> at) { return at ? Json(to_text(*at)) : Json{}; }

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace troupe::nomad
