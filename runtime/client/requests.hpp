#pragma once

// What any sender of requests must heed.

#include <sys/types.h>

#include "protocol/records/idempotence.hpp"
#include "runtime/posix/home.hpp"

namespace troupe::client {

/// A key that makes a submission, or the start of a step, safe to repeat.
std::string random_key();

/// Throws unless the listener is the caller or root: a job carries the caller's environment,
/// secrets and all.
void require_trusted(uid_t listener, const Home& home);

}  // namespace troupe::client
