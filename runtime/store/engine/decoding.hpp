#pragma once

#include "protocol/records/codec.hpp"
#include "runtime/store/engine/database.hpp"

namespace troupe::sql {

/// Throws an Error that names the record by `what` and `id`, as in "job 12".
template <class T>
T decode_stored(const Database& database, std::string_view bytes, const char* what, uint64_t id) {
  try {
    return decode<T>(bytes);
  } catch (const DecodeError& cause) {
    throw database.damage(std::string{what} + ' ' + std::to_string(id) + " cannot be read (" +
                          cause.what() + ')');
  }
}

}  // namespace troupe::sql
