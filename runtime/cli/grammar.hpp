#pragma once

#include <memory>

#include "runtime/cli/invocation.hpp"

namespace CLI {
class App;
}  // namespace CLI

namespace troupe::cli {

/// One command's options and operands, each bound to the variable that receives it. This keeps
/// CLI11, which is slow to compile, in one source file.
class Grammar {
 public:
  explicit Grammar(const Invocation& call);
  ~Grammar();

  Grammar& flag(const char* names, bool& given, const char* help);
  Grammar& json(bool& given);
  Grammar& option(const char* names, const char* value_name, std::optional<std::string>& value,
                  const char* help);
  /// An option that may be repeated, or hold several values between commas.
  Grammar& list(const char* names, const char* value_name, std::vector<std::string>& values,
                const char* help);
  Grammar& operand(const char* name, std::string& value, const char* help);
  /// One or more.
  Grammar& operands(const char* name, std::vector<std::string>& values, const char* help);
  /// A paragraph at the end of the help.
  Grammar& note(const char* text);

  /// Throws UsageError or HelpWanted.
  void parse();

 private:
  std::vector<std::string> words_;
  std::unique_ptr<CLI::App> app_;
};

}  // namespace troupe::cli
