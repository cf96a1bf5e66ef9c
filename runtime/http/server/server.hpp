#pragma once

#include "runtime/http/exchange/exchange.hpp"
#include "runtime/http/server/asking.hpp"
#include "runtime/http/server/endpoint.hpp"
#include "runtime/http/server/server_limits.hpp"

namespace troupe::http {

struct ServerSetup {
  /// The first also words the failures of requests that belong to none.
  std::vector<Service> services;
  Serve serve;
  Complain complain;  ///< Of what is the server's own fault, or its administrator's.
  ServerLimits limits;
};

/// Serves HTTP, with a thread for each connection.
class Server {
 public:
  Server(Endpoint endpoint, ServerSetup setup);
  /// Cuts every connection, and waits for its thread.
  ~Server();

 private:
  class Acceptor;
  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace troupe::http
