#pragma once

#include <algorithm>
#include <span>

#include "runtime/http/exchange/exchange.hpp"

namespace troupe::nomad {

/// The cluster, as one user reaches it. A refusal is thrown as an http::Failure.
struct Gateway {
  std::function<api::Response(api::Request)> send;

  template <class Asked>
  typename Asked::Answer call(Asked asked) const {
    auto response = send(std::move(asked));
    if (auto* answer = std::get_if<typename Asked::Answer>(&response)) return std::move(*answer);
    throw http::Failure{std::get<Refusal>(response)};
  }

  /// Unset if it is refused for one of these reasons.
  template <class Asked>
  std::optional<typename Asked::Answer> call_unless(std::initializer_list<RefusalKind> kinds,
                                                    Asked asked) const {
    try {
      return call(std::move(asked));
    } catch (const http::Failure& failure) {
      if (std::find(kinds.begin(), kinds.end(), failure.kind) == kinds.end()) throw;
      return std::nullopt;
    }
  }

  /// All pages.
  std::vector<api::JobView> jobs(api::ListJobs filter) const {
    std::vector<api::JobView> all;
    for (std::optional<JobId> next = 0; next;) {
      filter.after = *next;
      auto page = call(filter);
      std::move(page.jobs.begin(), page.jobs.end(), std::back_inserter(all));
      next = page.next;
    }
    return all;
  }
};

}  // namespace troupe::nomad
