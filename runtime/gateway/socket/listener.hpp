#pragma once

#include "protocol/records/ids.hpp"
#include "protocol/records/refusal.hpp"
#include "runtime/posix/home.hpp"

namespace troupe {

/// A non-blocking socket that listens in the home, in place of any that was there. Throws.
Fd listen_in(const Home& home);

/// Why this daemon does not serve the user, if it does not.
std::optional<Refusal> objection_to(const User& user);

/// Whether keeping a newly accepted socket would leave the store and the launcher too few
/// descriptors.
bool crowds_out_the_daemon(int socket);

}  // namespace troupe
