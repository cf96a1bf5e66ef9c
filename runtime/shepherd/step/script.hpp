#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/shepherd/spool/spool.hpp"

namespace troupe::shepherd {

/// The file that holds the script of a shepherd's present step. Between steps it can be set aside
/// under another name, which costs the file system far less than making a new one.
class ScriptFile {
 public:
  explicit ScriptFile(const Spool& spool);
  ~ScriptFile();
  ScriptFile(const ScriptFile&) = delete;
  ScriptFile& operator=(const ScriptFile&) = delete;

  /// Only its owner can read it. Throws.
  void write(const StepId& step, std::string_view script, const User& owner);
  void set_aside();
  void remove();

 private:
  const Spool& spool_;
  std::string spare_path_;
  std::string path_;  ///< Empty while there is no script.
  bool has_spare_ = false;
};

/// The interpreter that the first line names, and its argument if it has one. Running that in the
/// kernel's place works on a spool that is mounted noexec, and lets a failure name the interpreter.
std::vector<std::string> interpreter_of(std::string_view script);

}  // namespace troupe::shepherd
