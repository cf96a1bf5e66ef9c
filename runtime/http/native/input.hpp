#pragma once

#include <span>

#include "config/diagnostic.hpp"
#include "runtime/http/exchange/exchange.hpp"

namespace troupe::http {

/// Something that a request may say, in its query or its JSON body.
struct Parameter {
  /// A `value` is a text or a number, which is read as the command line would read it. A `script`
  /// is a text that may hold any byte. `variables` is an object of texts.
  enum class Takes { flag, count, value, script, list, variables };

  std::string name;
  Takes takes = Takes::value;
  std::string help;
  bool is_required = false;
};

using Parameters = std::vector<Parameter>;

/// What a request says, held against what its operation takes. All throw Failure or InputError,
/// naming the parameter.
class Input {
 public:
  Input(const Request& request, const Parameters& query, const Parameters& body);

  /// What stood for {name} in the path.
  const std::string& capture(const std::string& name) const { return captures_.at(name); }
  bool flag(std::string_view name) const { return text(name) == "true"; }
  std::optional<std::string> text(std::string_view name) const;
  /// Variables are like NAME=value.
  std::vector<std::string> list(std::string_view name) const;
  std::optional<uint64_t> count(std::string_view name, uint64_t least, uint64_t most) const;
  /// Like "90s".
  std::optional<Duration> duration(std::string_view name) const;
  /// The size of a page.
  uint32_t limit() const;

  template <class Parse>
  auto read(std::string_view name, Parse parse) const -> std::optional<decltype(parse(""))> {
    const auto given = text(name);
    if (!given) return std::nullopt;
    try {
      return parse(*given);
    } catch (const config::InputError& error) {
      config::Place{.option = std::string{name}}.refuse(error.what());
    }
  }

 private:
  void take_query(const Fields& query, const Parameters& known);
  void take_body(const std::string& body, const Parameters& known);

  const Fields& captures_;
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

/// The place of `word` among `names`. Throws InputError.
size_t choice_among(std::span<const std::string_view> names, std::string_view word);

template <NamedEnum E>
E parse_enum(std::string_view word) {
  return static_cast<E>(choice_among(names_of<E>, word));
}

/// Like 12 or 12_3. Throws InputError.
JobRef parse_job(std::string_view word);

}  // namespace troupe::http
