#pragma once

// A record lists its fields once, and that list serves msgpack, JSON and CAF.
//
// The names are the stored and wire format: never rename a record, field or enumerator that has
// been released. Fields may be added; readers skip those they do not know. Empty optionals, texts
// and containers are left out of msgpack, so such a field's default must be empty too.

#include <array>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

/// Inside a struct: its own name, then its fields.
#define TROUPE_RECORD(Name, ...)                                                                \
  static constexpr std::string_view record_name = #Name;                                        \
  static constexpr auto field_names =                                                           \
      ::troupe::detail::split_names<::troupe::detail::count_names(#__VA_ARGS__)>(#__VA_ARGS__); \
  auto fields() { return std::tie(__VA_ARGS__); }                                               \
  auto fields() const { return std::tie(__VA_ARGS__); }

/// Defines an enum class whose values are written by name.
#define TROUPE_ENUM(Name, ...)                                                         \
  enum class Name : unsigned char { __VA_ARGS__ };                                     \
  constexpr auto enumerator_names(Name) {                                              \
    return ::troupe::detail::split_names<::troupe::detail::count_names(#__VA_ARGS__)>( \
        #__VA_ARGS__);                                                                 \
  }

namespace troupe {
namespace detail {

consteval size_t count_names(std::string_view list) {
  size_t count = list.empty() ? 0 : 1;
  for (const char c : list) count += c == ',' ? 1 : 0;
  return count;
}

template <size_t Count>
consteval std::array<std::string_view, Count> split_names(std::string_view list) {
  std::array<std::string_view, Count> names{};
  size_t at = 0;
  for (auto& name : names) {
    while (list[at] == ' ' || list[at] == ',') ++at;
    const size_t start = at;
    while (at < list.size() && list[at] != ',') ++at;
    name = list.substr(start, at - start);
  }
  return names;
}

}  // namespace detail

template <class T>
concept Record = requires {
  T::record_name;
  T::field_names;
};

template <class T>
concept NamedEnum = std::is_enum_v<T> && requires(T value) {
  enumerator_names(value);
};

template <NamedEnum E>
inline constexpr auto names_of = enumerator_names(E{});

template <NamedEnum E>
constexpr std::string_view name_of(E value) {
  return names_of<E>[static_cast<size_t>(value)];
}

template <NamedEnum E>
constexpr std::optional<E> enum_named(std::string_view name) {
  for (size_t i = 0; i < names_of<E>.size(); ++i) {
    if (names_of<E>[i] == name) return static_cast<E>(i);
  }
  return std::nullopt;
}

/// Calls `visit(name, field)` for each field in order.
template <class R, class Visit>
void each_field(R& record, Visit visit) {
  std::apply(
      [&](auto&... field) {
        [[maybe_unused]] size_t i = 0;
        (visit(R::field_names[i++], field), ...);
      },
      record.fields());
}

/// Calls `visit(index, field, the other's field)` for each field in order.
template <class R, class Visit>
void each_field_of_both(const R& record, const R& other, Visit visit) {
  [&]<size_t... Index>(std::index_sequence<Index...>, const auto& own, const auto& others) {
    (visit(Index, std::get<Index>(own), std::get<Index>(others)), ...);
  }
  (std::make_index_sequence<R::field_names.size()>{}, record.fields(), other.fields());
}

/// Lambdas joined into one visitor for std::visit.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace troupe
