#pragma once

#include "runtime/daemon/process/flags.hpp"
#include "runtime/http/server/server.hpp"

namespace troupe {

/// Binds the port of --http, if there is one. Throws, naming the flag.
std::optional<http::Endpoint> open_http_port(const Flags& flags);

/// All that the daemon serves there.
http::ServerSetup http_setup(http::Serve serve);

}  // namespace troupe
