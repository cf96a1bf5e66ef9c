#pragma once

#include "actors/core/supervisor.hpp"
#include "runtime/link/transport/tls.hpp"

namespace troupe::link {

/// Lets in the nodes that connect to the listening `socket`, and supervises their links.
/// Once `may_act` is false, nothing more crosses them.
ChildSpec links_actor(std::shared_ptr<const Fd> socket, TlsContext tls,
                      std::function<bool()> may_act);

}  // namespace troupe::link
