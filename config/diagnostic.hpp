#pragma once

#include <stdexcept>

namespace troupe::config {

/// Input that cannot be read. The message names the cause and, where the reader knows it, starts
/// with the place: "FILE:LINE: " or the option.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace troupe::config
