#pragma once

#include <random>

#include "protocol/records/writer.hpp"

namespace troupe::test {

/// Gives every field of a record, however deep, a value drawn from `random`.
template <class T>
void randomise(T& value, std::mt19937_64& random);

template <class... Ts>
void randomise(std::variant<Ts...>& value, std::mt19937_64& random) {
  auto position = random() % sizeof...(Ts);
  ((position-- == 0 ? void(value = Ts{}) : void()), ...);
  std::visit([&](auto& held) { randomise(held, random); }, value);
}

template <class T>
void randomise(T& value, std::mt19937_64& random) {
  // Shifted, so that each width of integer turns up.
  const uint64_t bits = random();
  const uint64_t number = bits >> random() % 64;
  if constexpr (Record<T>) {
    each_field(value, [&](std::string_view, auto& field) { randomise(field, random); });
  } else if constexpr (NamedEnum<T>) {
    value = static_cast<T>(bits % names_of<T>.size());
  } else if constexpr (std::is_same_v<T, bool>) {
    value = bits % 2 == 0;
  } else if constexpr (std::is_integral_v<T>) {
    value = static_cast<T>(bits % 2 == 0 ? number : ~number);
  } else if constexpr (std::is_floating_point_v<T>) {
    value = static_cast<T>(number) / 7;
  } else if constexpr (std::is_same_v<T, std::string>) {
    value.resize(1 + bits % 40);
    for (char& byte : value) byte = static_cast<char>(random());
  } else if constexpr (std::is_same_v<T, Instant> || std::is_same_v<T, Duration>) {
    value = T{Duration{static_cast<int64_t>(number >> 12)}};
  } else if constexpr (is_a<T, std::optional>) {
    if (bits % 3 != 0) randomise(value.emplace(typename T::value_type{}), random);
  } else if constexpr (is_a<T, std::shared_ptr>) {
    auto held = std::make_shared<std::remove_const_t<typename T::element_type>>();
    randomise(*held, random);
    if (bits % 3 != 0) value = held;
  } else if constexpr (is_a<T, std::map>) {
    for (auto key = bits % 3; key > 0; --key) randomise(value[std::to_string(key)], random);
  } else {
    // An empty list is not written, so one whose default has items is never empty.
    value.resize(bits % 3 + (value.empty() ? 0 : 1));
    for (auto& item : value) randomise(item, random);
  }
}

template <class T>
T random_record(uint64_t seed) {
  std::mt19937_64 random{seed};
  T value{};
  randomise(value, random);
  return value;
}

}  // namespace troupe::test
