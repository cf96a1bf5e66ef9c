#pragma once

#include <array>
#include <mutex>
#include <unordered_map>

#include "config/nomad/job/document.hpp"
#include "runtime/nomad/registry/registered.hpp"
#include "runtime/posix/wall_clock.hpp"

namespace troupe::nomad {

using config::nomad::Json;
using http::Failure;

/// What all requests to one server share.
class Shared {
 public:
  /// A blocking query waits for an index to be passed. That of an answer is the time at which this
  /// server first gave that content to that question, so others' changes do not end the wait.
  uint64_t index_of(const std::string& question, const std::string& content);
  /// Changes to one job take turns, so that none need be undone.
  std::mutex& lock_for(const std::string& job);

 private:
  struct Seen {
    uint64_t content = 0;
    uint64_t index = 0;
  };

  std::mutex mutex_;
  uint64_t last_index_ = 0;
  std::unordered_map<uint64_t, Seen> seen_;
  std::array<std::mutex, 64> job_locks_;
};

/// One request in Nomad's manner. All of it throws Failure.
class Visit {
 public:
  Visit(http::Exchange& exchange, Shared& shared);

  http::Exchange& exchange;
  Shared& shared;
  const Gateway gateway;

  Gateway gateway_as(const User& user) const;
  const api::DaemonInfo& daemon();
  const std::string& cluster() { return daemon().cluster.id; }

  const std::string& id() const { return exchange.request().captures.at("id"); }
  /// Of the query, or empty.
  std::string parameter(std::string_view name) const;
  bool flag(std::string_view name) const;
  uint64_t number(std::string_view name, uint64_t otherwise = 0) const;
  /// The namespace; for a listing it may be "*".
  std::string space() const;
  /// What starts the names of the namespace's registrations.
  std::string space_prefix() const { return space() == "*" ? "" : space() + '/'; }
  /// The job that the path names, with its Troupe jobs.
  Registered job() const;
  /// The same, or unset where that is a 404.
  std::optional<Registered> job_if_any() const;
  void refuse_filter() const;

  /// Answers a query. With `index` it blocks until the answer changes, or `wait` is over.
  void read(const std::function<Json()>& answer);
  /// The same for a list, by `per_page` and `next_token` if those are given.
  void read_list(const std::function<Json()>& all);
  void answer(const Json& body);

  http::Fields headers;

 private:
  void respond(std::string body, uint64_t index);

  std::optional<api::DaemonInfo> daemon_;
};

int64_t nanoseconds(Instant at);
Json time_or_null(std::optional<Instant> at);
/// Bytes that are not UTF-8 become U+FFFD.
std::string text_of(const Json& json);

}  // namespace troupe::nomad
