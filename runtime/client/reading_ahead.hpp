#pragma once

#include <future>
#include <utility>

#include "runtime/client/client.hpp"

namespace troupe::client {

/// Like `Client::each_page`, but the next page is fetched while `take` has one. So `take` must not
/// use the client.
template <class Request, class Take>
void each_page_ahead(Client& client, Request request, Take take) {
  auto page = client.call(request);
  while (page.next) {
    request.after = *page.next;
    // Deferred if the user may start no more threads.
    auto next = std::async([&] { return client.call(request); });
    take(std::as_const(page));
    page = next.get();
  }
  take(std::as_const(page));
}

}  // namespace troupe::client
