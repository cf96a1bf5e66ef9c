#pragma once

#include "runtime/daemon/process/flags.hpp"
#include "runtime/daemon/process/notify.hpp"
#include "runtime/daemon/process/stop_signals.hpp"
#include "runtime/link/transport/dialer.hpp"

namespace troupe {

/// A dialer for --join that has a certificate: the one in the home, or else a new one for the
/// token. Throws the reason if it gets none within a few seconds.
std::shared_ptr<link::Dialer> enrolled_dialer(const Flags& flags, const std::string& node,
                                              const Home& home, const StopSignals& stop,
                                              StartupNotice& notice);

}  // namespace troupe
