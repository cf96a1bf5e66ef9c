#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "protocol/records/record.hpp"
#include "protocol/records/time.hpp"

namespace troupe {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

/// An output format. Keeping it abstract keeps each format's library in one source file.
class Writer {
 public:
  virtual ~Writer() = default;
  virtual bool omits_empty_fields() const = 0;
  virtual void null() = 0;
  virtual void boolean(bool value) = 0;
  virtual void integer(int64_t value) = 0;
  virtual void natural(uint64_t value) = 0;
  virtual void real(double value) = 0;
  virtual void text(std::string_view value) = 0;
  virtual void instant(Instant value) = 0;
  virtual void duration(Duration value) = 0;
  virtual void begin_list(size_t size) = 0;
  virtual void begin_map(size_t size) = 0;
  virtual void key(std::string_view name) = 0;
  virtual void end() = 0;
};

/// Writes a record, or a standard container of them, in any format.
template <class T>
void write_value(Writer& out, const T& value);

namespace detail {

template <class T>
bool is_empty(const T& value) {
  if constexpr (is_a<T, std::optional> || is_a<T, std::shared_ptr>) {
    return !value;
  } else if constexpr (!Record<T> && requires { value.empty(); }) {
    return value.empty();
  } else {
    return false;
  }
}

template <Record R>
void write_record(Writer& out, const R& record) {
  const bool omit = out.omits_empty_fields();
  size_t size = 0;
  each_field(record, [&](auto, const auto& field) { size += omit && is_empty(field) ? 0 : 1; });
  out.begin_map(size);
  each_field(record, [&](std::string_view name, const auto& field) {
    if (omit && is_empty(field)) return;
    out.key(name);
    write_value(out, field);
  });
  out.end();
}

/// A record in a variant is tagged with its name; a plain value speaks for itself.
template <class T>
void write_alternative(Writer& out, const T& value) {
  if constexpr (Record<T>) {
    out.begin_map(1);
    out.key(T::record_name);
    write_value(out, value);
    out.end();
  } else {
    write_value(out, value);
  }
}

}  // namespace detail

template <class T>
void write_value(Writer& out, const T& value) {
  if constexpr (Record<T>) {
    detail::write_record(out, value);
  } else if constexpr (NamedEnum<T>) {
    out.text(name_of(value));
  } else if constexpr (std::is_same_v<T, bool>) {
    out.boolean(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    out.real(value);
  } else if constexpr (std::is_unsigned_v<T>) {
    out.natural(value);
  } else if constexpr (std::is_integral_v<T>) {
    out.integer(value);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    out.text(value);
  } else if constexpr (std::is_same_v<T, Instant>) {
    out.instant(value);
  } else if constexpr (std::is_same_v<T, Duration>) {
    out.duration(value);
  } else if constexpr (is_a<T, std::optional> || is_a<T, std::shared_ptr>) {
    value ? write_value(out, *value) : out.null();
  } else if constexpr (is_a<T, std::variant>) {
    std::visit([&](const auto& held) { detail::write_alternative(out, held); }, value);
  } else if constexpr (is_a<T, std::map>) {
    out.begin_map(value.size());
    for (const auto& [name, item] : value) {
      out.key(name);
      write_value(out, item);
    }
    out.end();
  } else {
    out.begin_list(value.size());
    for (const auto& item : value) write_value(out, item);
    out.end();
  }
}

}  // namespace troupe
