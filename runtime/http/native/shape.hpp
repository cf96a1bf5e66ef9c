#pragma once

#include "protocol/records/writer.hpp"

namespace troupe::http {

/// What `to_json` makes of a type, for the OpenAPI document.
struct Shape {
  enum class Kind { boolean, integer, real, text, instant, seconds, list, map, record, one_of };

  Kind kind = Kind::text;
  bool may_be_null = false;
  std::string_view name;                ///< Of a record.
  std::vector<std::string_view> names;  ///< A record's fields, or the values of a text.
  std::vector<Shape> parts;             ///< The fields' shapes, the items', or the alternatives'.
};

template <class T>
Shape shape_of();

namespace detail {

template <template <class...> class List, class... Parts>
std::vector<Shape> shapes_of(std::type_identity<List<Parts...>>) {
  return {shape_of<std::remove_cvref_t<Parts>>()...};
}

}  // namespace detail

template <class T>
Shape shape_of() {
  using Kind = Shape::Kind;
  if constexpr (Record<T>) {
    return {.kind = Kind::record,
            .name = T::record_name,
            .names = {T::field_names.begin(), T::field_names.end()},
            .parts = detail::shapes_of(std::type_identity<decltype(std::declval<T>().fields())>{})};
  } else if constexpr (NamedEnum<T>) {
    return {.kind = Kind::text, .names = {names_of<T>.begin(), names_of<T>.end()}};
  } else if constexpr (std::is_arithmetic_v<T>) {
    return {std::is_same_v<T, bool> ? Kind::boolean
            : std::is_integral_v<T> ? Kind::integer
                                    : Kind::real};
  } else if constexpr (std::is_same_v<T, std::string>) {
    return {Kind::text};
  } else if constexpr (std::is_same_v<T, Instant> || std::is_same_v<T, Duration>) {
    return {std::is_same_v<T, Instant> ? Kind::instant : Kind::seconds};
  } else if constexpr (is_a<T, std::optional>) {
    auto shape = shape_of<typename T::value_type>();
    shape.may_be_null = true;
    return shape;
  } else if constexpr (is_a<T, std::variant>) {
    return {.kind = Kind::one_of, .parts = detail::shapes_of(std::type_identity<T>{})};
  } else if constexpr (is_a<T, std::map>) {
    return {.kind = Kind::map, .parts = {shape_of<typename T::mapped_type>()}};
  } else {
    return {.kind = Kind::list, .parts = {shape_of<typename T::value_type>()}};
  }
}

}  // namespace troupe::http
