#pragma once

#include <atomic>
#include <caf/io/fwd.hpp>
#include <caf/io/scribe.hpp>
#include <functional>

#include "runtime/link/transport/tls.hpp"

namespace troupe::link {

/// CAF's view of a TLS connection whose handshake is done. It drops a peer that announces too long
/// a frame or lets too much pile up. `on_close` comes at most once, from CAF's network thread.
caf::io::scribe_ptr make_tls_scribe(caf::actor_system& system, TlsStream stream,
                                    std::shared_ptr<std::atomic<uint64_t>> bytes_heard,
                                    std::function<void(std::string cause)> on_close);

}  // namespace troupe::link
