#pragma once

#include "runtime/http/server/seats.hpp"
#include "runtime/http/server/server.hpp"

namespace troupe::http {

/// What all of a server's connections share.
struct Venue {
  ServerSetup setup;
  std::string url;
  Seats seats{setup.limits};
};

/// Serves one connection's requests until it ends. `tls` may be null.
void converse(Venue& venue, Seats::Ticket seat, SSL_CTX* tls);

}  // namespace troupe::http
