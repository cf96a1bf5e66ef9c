#include "runtime/cli/grammar.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace troupe::cli {

Grammar::Grammar(const Invocation& call)
    : words_{call.words.rbegin(), call.words.rend()},  // CLI11 takes them from the back.
      app_{std::make_unique<CLI::App>(call.summary + '.', "troupe " + call.name)} {
  app_->set_help_flag("-h,--help", "Print this help");
  app_->get_formatter()->label("REQUIRED", "");
  app_->get_formatter()->label("Positionals", "Operands");
}

Grammar::~Grammar() = default;

Grammar& Grammar::flag(const char* names, bool& given, const char* help) {
  app_->add_flag(names, given, std::string{help});
  return *this;
}

Grammar& Grammar::json(bool& given) { return flag("--json", given, "Print one JSON document"); }

Grammar& Grammar::option(const char* names, const char* value_name,
                         std::optional<std::string>& value, const char* help) {
  app_->add_option_function<std::string>(
          names, [&value](const std::string& given) { value = given; }, help)
      ->option_text(value_name);
  return *this;
}

Grammar& Grammar::list(const char* names, const char* value_name, std::vector<std::string>& values,
                       const char* help) {
  app_->add_option(names, values, help)
      ->option_text(value_name)
      ->delimiter(',')
      ->allow_extra_args(false);
  return *this;
}

Grammar& Grammar::operand(const char* name, std::string& value, const char* help) {
  app_->add_option(name, value, help)->option_text(" ")->required();
  return *this;
}

Grammar& Grammar::operands(const char* name, std::vector<std::string>& values, const char* help) {
  app_->add_option(name, values, help)->option_text("...")->required();
  return *this;
}

Grammar& Grammar::note(const char* text) {
  app_->footer(text);
  return *this;
}

void Grammar::parse() {
  try {
    app_->parse(words_);
  } catch (const CLI::CallForHelp&) {
    throw HelpWanted{app_->help()};
  } catch (const CLI::ParseError& error) {
    std::string cause = error.what();
    if (cause.starts_with("The ")) cause.front() = 't';
    throw UsageError{cause};
  }
}

}  // namespace troupe::cli
