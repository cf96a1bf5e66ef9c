#pragma once

#include <string>
#include <utility>

#include "protocol/records/metrics.hpp"

namespace troupe::http {

/// Prometheus's text format. Each family is begun, and then given its samples.
class Exposition {
 public:
  using Labels = std::vector<std::pair<std::string_view, std::string_view>>;

  /// `name` comes without "troupe_".
  Exposition& gauge(std::string_view name, std::string_view help);
  Exposition& counter(std::string_view name, std::string_view help);
  Exposition& histogram(std::string_view name, std::string_view help);

  void add(double value, const Labels& labels = {}) { sample("", labels, value); }
  void add(uint64_t value, const Labels& labels = {}) { add(static_cast<double>(value), labels); }
  /// In seconds.
  void add(Duration value, const Labels& labels = {});
  void add(const Histogram& times, const Labels& labels = {});

  const std::string& text() const { return text_; }

 private:
  Exposition& begin(std::string_view name, std::string_view type, std::string_view help);
  void sample(std::string_view suffix, const Labels& labels, double value);

  std::string family_;
  std::string text_;
};

}  // namespace troupe::http
