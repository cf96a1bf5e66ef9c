#pragma once

#include "actors/core/supervisor.hpp"
#include "runtime/link/transport/tls.hpp"

namespace troupe::link {

/// Lets in the nodes that connect to the listening `socket`, and supervises their links.
ChildSpec links_actor(std::shared_ptr<const Fd> socket, TlsContext tls);

}  // namespace troupe::link
