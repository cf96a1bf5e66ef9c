#pragma once

#include <bit>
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
  /// The fields that it leaves out. `zeros` includes the empty ones, and spares a field whose
  /// default is not zero.
  enum class Omits { nothing, empties, zeros };

  explicit Writer(Omits omits) : omits{omits} {}
  virtual ~Writer() = default;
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
  virtual void field(size_t /*index*/, std::string_view name) { key(name); }
  virtual void end() = 0;

  const Omits omits;
};

/// Writes a record, or a standard container of them, in any format.
template <class T>
void write_value(Writer& out, const T& value);

namespace detail {

template <Record R>
uint64_t fields_to_write(Writer::Omits omits, const R& record, const R& preset);

/// `preset` is what a reader has in the field if it is left out.
template <class T>
bool is_omitted(Writer::Omits omits, const T& value, const T& preset) {
  if constexpr (Record<T>) {
    return omits == Writer::Omits::zeros && fields_to_write(omits, value, preset) == 0;
  } else if constexpr (is_a<T, std::optional> || is_a<T, std::shared_ptr>) {
    return !value;
  } else if constexpr (requires { value.empty(); }) {
    return value.empty();
  } else if constexpr (is_a<T, std::variant>) {
    return false;
  } else {
    return omits == Writer::Omits::zeros && value == T{} && preset == T{};
  }
}

/// A bit for each.
template <Record R>
uint64_t fields_to_write(Writer::Omits omits, const R& record, const R& preset) {
  static_assert(R::field_names.size() < 64);
  if (omits == Writer::Omits::nothing) return (uint64_t{1} << R::field_names.size()) - 1;
  uint64_t bits = 0;
  each_field_of_both(record, preset, [&](size_t index, const auto& field, const auto& its_preset) {
    if (!is_omitted(omits, field, its_preset)) bits |= uint64_t{1} << index;
  });
  return bits;
}

template <Record R>
void write_record(Writer& out, const R& record, const R& preset) {
  const auto bits = fields_to_write(out.omits, record, preset);
  out.begin_map(std::popcount(bits));
  each_field_of_both(record, preset,
                     [&]<class T>(size_t index, const T& field, const T& its_preset) {
                       if ((bits >> index & 1) == 0) return;
                       out.field(index, R::field_names[index]);
                       if constexpr (Record<T>) {
                         write_record(out, field, its_preset);
                       } else {
                         write_value(out, field);
                       }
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
    static const T preset{};
    detail::write_record(out, value, preset);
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
