#pragma once

#include <functional>

#include "protocol/records/writer.hpp"

namespace troupe {
namespace detail {
std::string write_json(const std::function<void(Writer&)>& write);
}  // namespace detail

/// One JSON document. Instants are RFC 3339, durations are seconds, empty optionals are null, and
/// bytes that are not UTF-8 become U+FFFD. It is all ASCII, so it cannot drive a terminal.
template <class T>
std::string to_json(const T& value) {
  return detail::write_json([&](Writer& out) { write_value(out, value); });
}

/// The list of all that `produce` gives to the function that it is called with. No item is kept.
template <class Produce>
std::string to_json_list(const Produce& produce) {
  return detail::write_json([&](Writer& out) {
    out.begin_list(0);  // JSON has no use for the size.
    produce([&](const auto& item) { write_value(out, item); });
    out.end();
  });
}

}  // namespace troupe
