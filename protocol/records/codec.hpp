#pragma once

// Records as msgpack maps with named fields. Times and durations are microseconds.

#include <functional>
#include <span>
#include <stdexcept>
#include <utility>

#include "protocol/records/writer.hpp"

namespace troupe {

struct DecodeError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A view of one unpacked msgpack value. Each accessor throws DecodeError for another type.
class Packed {
 public:
  Packed() = default;  ///< Of a field that is left out. It only answers `exists`.
  explicit Packed(const void* object) : object_{object} {}

  bool exists() const { return object_ != nullptr; }
  bool is_null() const;
  bool is_text() const;
  bool is_integer() const;
  bool is_map() const;
  bool boolean() const;
  int64_t integer() const;
  uint64_t natural() const;
  double real() const;
  std::string_view text() const;
  size_t list_size() const;
  Packed item(size_t index) const;
  size_t map_size() const;
  std::pair<Packed, Packed> any_entry(size_t index) const;
  std::pair<std::string_view, Packed> entry(size_t index) const;

 private:
  const void* object_ = nullptr;
};

template <class T>
void read_value(Packed in, T& value);

namespace detail {

enum class Keys { names, numbers };

std::string pack(Writer::Omits omits, Keys keys, const std::function<void(Writer&)>& write);
void unpack(std::string_view bytes, const std::function<void(Packed)>& read);
[[noreturn]] void fail_decoding(std::string_view problem, std::string_view subject);
[[noreturn]] void fail_in_field(std::string_view name, const DecodeError& cause);

/// Puts each value of the map at the place that its key has among `names`.
void find_fields(Packed map, std::span<const std::string_view> names, Packed* values);

template <Record R>
void read_record(Packed in, R& record) {
  std::array<Packed, R::field_names.size()> values;
  find_fields(in, R::field_names, values.data());
  size_t at = 0;
  try {
    each_field(record, [&](std::string_view, auto& field) {
      if (values[at].exists()) read_value(values[at], field);
      ++at;
    });
  } catch (const DecodeError& cause) {
    fail_in_field(R::field_names[at], cause);
  }
}

template <class T, class Variant>
bool read_alternative(Packed in, Variant& value) {
  if constexpr (Record<T>) {
    if (!in.is_map() || in.map_size() != 1 || in.entry(0).first != T::record_name) return false;
    in = in.entry(0).second;
  } else if (std::is_integral_v<T> ? !in.is_integer() : !in.is_text()) {
    return false;
  }
  T held{};
  read_value(in, held);
  value = std::move(held);
  return true;
}

template <class... Ts>
void read_variant(Packed in, std::variant<Ts...>& value) {
  if ((read_alternative<Ts>(in, value) || ...)) return;
  fail_decoding("unknown kind", in.map_size() == 1 ? in.entry(0).first : "");
}

template <class T, class Wide>
T narrowed(Wide number) {
  if (!std::in_range<T>(number)) fail_decoding("number out of range", std::to_string(number));
  return static_cast<T>(number);
}

}  // namespace detail

template <class T>
void read_value(Packed in, T& value) {
  if constexpr (Record<T>) {
    detail::read_record(in, value);
  } else if constexpr (NamedEnum<T>) {
    const auto named = enum_named<T>(in.text());
    if (!named) detail::fail_decoding("unknown name", in.text());
    value = *named;
  } else if constexpr (std::is_same_v<T, bool>) {
    value = in.boolean();
  } else if constexpr (std::is_floating_point_v<T>) {
    value = in.real();
  } else if constexpr (std::is_unsigned_v<T>) {
    value = detail::narrowed<T>(in.natural());
  } else if constexpr (std::is_integral_v<T>) {
    value = detail::narrowed<T>(in.integer());
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = in.text();
  } else if constexpr (std::is_same_v<T, Instant> || std::is_same_v<T, Duration>) {
    value = T{Duration{in.integer()}};
  } else if constexpr (is_a<T, std::optional>) {
    in.is_null() ? value.reset() : read_value(in, value.emplace(typename T::value_type{}));
  } else if constexpr (is_a<T, std::shared_ptr>) {
    std::optional<std::remove_const_t<typename T::element_type>> held;
    read_value(in, held);
    value = held ? std::make_shared<typename T::element_type>(std::move(*held)) : nullptr;
  } else if constexpr (is_a<T, std::variant>) {
    detail::read_variant(in, value);
  } else if constexpr (is_a<T, std::map>) {
    value.clear();
    for (size_t i = 0, size = in.map_size(); i < size; ++i) {
      read_value(in.entry(i).second, value[std::string{in.entry(i).first}]);
    }
  } else {
    value.clear();
    value.reserve(in.list_size());
    for (size_t i = 0, size = in.list_size(); i < size; ++i) {
      read_value(in.item(i), value.emplace_back());
    }
  }
}

template <class T>
std::string encode(const T& value) {
  return detail::pack(Writer::Omits::empties, detail::Keys::names,
                      [&](Writer& out) { write_value(out, value); });
}

/// About half as long, for it leaves out zeros too. Never store it: a default may change.
template <class T>
std::string encode_briefly(const T& value) {
  return detail::pack(Writer::Omits::zeros, detail::Keys::names,
                      [&](Writer& out) { write_value(out, value); });
}

/// Shorter still, for it numbers the fields. Only this very program can read it.
template <class T>
std::string encode_for_memory(const T& value) {
  return detail::pack(Writer::Omits::zeros, detail::Keys::numbers,
                      [&](Writer& out) { write_value(out, value); });
}

/// Throws DecodeError, naming the field. Memory use is bounded by the size of `bytes`.
template <class T>
T decode(std::string_view bytes) {
  T value{};
  detail::unpack(bytes, [&](Packed in) { read_value(in, value); });
  return value;
}

}  // namespace troupe
