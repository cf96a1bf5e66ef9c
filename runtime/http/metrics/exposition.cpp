#include "runtime/http/metrics/exposition.hpp"

#include <charconv>

namespace troupe::http {
namespace {

double in_seconds(Duration duration) { return std::chrono::duration<double>{duration}.count(); }

std::string decimal(double value) {
  std::array<char, 64> digits{};
  return {digits.begin(),
          std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed).ptr};
}

void append_escaped(std::string& text, std::string_view value) {
  for (const char c : value) {
    if (c == '\\' || c == '"' || c == '\n') text += '\\';
    text += c == '\n' ? 'n' : c;
  }
}

}  // namespace

Exposition& Exposition::gauge(std::string_view name, std::string_view help) {
  return begin(name, "gauge", help);
}

Exposition& Exposition::counter(std::string_view name, std::string_view help) {
  return begin(name, "counter", help);
}

Exposition& Exposition::histogram(std::string_view name, std::string_view help) {
  return begin(name, "histogram", help);
}

Exposition& Exposition::begin(std::string_view name, std::string_view type, std::string_view help) {
  family_.assign("troupe_").append(name);
  text_.append("# HELP ").append(family_).append(" ").append(help).append("\n");
  text_.append("# TYPE ").append(family_).append(" ").append(type).append("\n");
  return *this;
}

void Exposition::add(Duration value, const Labels& labels) { add(in_seconds(value), labels); }

void Exposition::add(const Histogram& times, const Labels& labels) {
  const auto& bounds = Histogram::bounds;
  uint64_t so_far = 0;
  for (size_t i = 0; i <= bounds.size(); ++i) {
    so_far += times.counts.at(i);
    const auto bound = i < bounds.size() ? decimal(in_seconds(Duration{bounds[i]})) : "+Inf";
    auto bounded = labels;
    bounded.emplace_back("le", bound);
    sample("_bucket", bounded, static_cast<double>(so_far));
  }
  sample("_sum", labels, in_seconds(times.seconds));
  sample("_count", labels, static_cast<double>(times.count));
}

void Exposition::sample(std::string_view suffix, const Labels& labels, double value) {
  text_.append(family_).append(suffix);
  char separator = '{';
  for (const auto& [name, content] : labels) {
    text_.append(1, std::exchange(separator, ',')).append(name).append("=\"");
    append_escaped(text_, content);
    text_ += '"';
  }
  text_.append(labels.empty() ? " " : "} ").append(decimal(value)).append("\n");
}

}  // namespace troupe::http
