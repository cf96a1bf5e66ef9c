#pragma once

#include "protocol/records/cluster_config.hpp"
#include "troupe/extension.hpp"

namespace troupe::hosting {

/// Reads values as the rest of the cluster file's are read.
class SettingsTable final : public ext::Settings {
 public:
  explicit SettingsTable(const ExtensionConfig& config) : values_{config.settings} {}

  bool has(std::string_view key) const override { return values_.contains(key); }
  ext::Words keys() const override;
  std::string text(std::string_view key, Default<std::string> unset) const override;
  bool flag(std::string_view key, Default<bool> unset) const override;
  int64_t integer(std::string_view key, Default<int64_t> unset) const override;
  double number(std::string_view key, Default<double> unset) const override;
  int64_t size(std::string_view key, Default<int64_t> unset) const override;
  Duration duration(std::string_view key, Default<Duration> unset) const override;
  ext::Words list(std::string_view key) const override;

 private:
  template <class T, class Parse>
  T read(std::string_view key, const std::optional<T>& unset, Parse parse) const;

  decltype(ExtensionConfig::settings) values_;
};

}  // namespace troupe::hosting
