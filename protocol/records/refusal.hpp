#pragma once

#include <string>
#include <variant>

#include "protocol/records/record.hpp"

namespace troupe {

// `unavailable` passes by itself, as when an actor restarts: the same request may be sent again.
// `storage` means that the store could not be written or read.
TROUPE_ENUM(RefusalKind, invalid, not_found, forbidden, wrong_state, over_limit, unavailable,
            storage)

/// Why a request was not carried out.
struct Refusal {
  RefusalKind kind = RefusalKind::invalid;
  std::string message;  ///< The cause, and the remedy if there is one.
  TROUPE_RECORD(Refusal, kind, message)
};

template <class T>
using Result = std::variant<T, Refusal>;

}  // namespace troupe
