#pragma once

#include "runtime/gateway/socket/call.hpp"
#include "runtime/http/server/stream.hpp"

namespace troupe::http {

/// Hands a call to the daemon. It is called from many threads, and must not block.
using Serve = std::function<void(Call)>;

/// Waits for the daemon's answer, for as long as `client` stays, and tries again while the daemon
/// is briefly unavailable, where that is safe.
api::Response ask_daemon(const Serve& serve, const Stream& client, const User& user,
                         api::Request request);

}  // namespace troupe::http
