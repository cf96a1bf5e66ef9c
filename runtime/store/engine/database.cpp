#include "runtime/store/engine/database.hpp"

namespace troupe::sql {

Error disk_full_error(const std::string& store) {
  Error error{"the disk is full: no space is left for the store " + store +
              "; free some, and it recovers by itself"};
  error.disk_full = true;
  return error;
}

Value Value::unless_empty(std::string_view bytes) {
  Value value{bytes};
  if (bytes.empty()) value.string = {};
  return value;
}

}  // namespace troupe::sql
