#pragma once

#include "config/job/request.hpp"

namespace troupe::config {

/// Takes paths such as /dev/stdout out of the request. They mean the caller's descriptors, which a
/// node cannot open, so such a stream is relayed or, with a warning, gets its default.
Relayed settle_caller_streams(Request& request, DefaultOutput output, Warnings& warnings);

}  // namespace troupe::config
